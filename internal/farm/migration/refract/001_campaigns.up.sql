CREATE TABLE refract_campaigns (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    uuid        uuid NOT NULL DEFAULT gen_random_uuid(), -- tells its folders from those of other databases
    version     text NOT NULL,
    settings    jsonb NOT NULL,
    started_at  timestamptz NOT NULL DEFAULT now(),
    ends_at     timestamptz,
    stopped     boolean NOT NULL DEFAULT false,
    findings    integer NOT NULL DEFAULT 0 -- the highest number of one
);

CREATE TABLE refract_shaders (
    campaign    integer REFERENCES refract_campaigns ON DELETE CASCADE,
    position    integer,
    name        bytea NOT NULL, -- a path need not be UTF-8
    module      bytea,          -- null if it could not be read
    given       json NOT NULL,
    PRIMARY KEY (campaign, position)
);

-- One build of one target. Its row is the lock on its counts and findings.
CREATE TABLE refract_lanes (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    campaign    integer NOT NULL REFERENCES refract_campaigns ON DELETE CASCADE,
    target      text NOT NULL,
    build       text NOT NULL,
    next        bigint NOT NULL DEFAULT 0, -- the first number that is in no batch yet
    until       bigint NOT NULL,           -- the first number that never will be
    tally       json NOT NULL DEFAULT '{}',
    worked_at   timestamptz,
    UNIQUE (campaign, target, build)
);

-- One worker's time in one lane.
CREATE TABLE refract_shifts (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    lane        integer NOT NULL REFERENCES refract_lanes ON DELETE CASCADE,
    worker      text NOT NULL,
    jobs        integer NOT NULL,
    variants    bigint NOT NULL DEFAULT 0,
    joined_at   timestamptz NOT NULL DEFAULT now(),
    seen_at     timestamptz NOT NULL DEFAULT now()
);

-- Text from a target may hold a NUL, which json takes and jsonb does not.
CREATE TABLE refract_findings (
    lane        integer REFERENCES refract_lanes ON DELETE CASCADE,
    id          text,
    merged_into text,
    hits        bigint NOT NULL DEFAULT 0,
    found_at    double precision NOT NULL,
    entry       json,
    files       json,
    PRIMARY KEY (lane, id)
);

CREATE TABLE refract_self_errors (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    campaign    integer NOT NULL REFERENCES refract_campaigns ON DELETE CASCADE,
    digest      bytea NOT NULL,
    files       json NOT NULL,
    UNIQUE (campaign, digest)
);
