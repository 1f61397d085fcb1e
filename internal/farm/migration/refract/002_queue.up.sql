-- The symptoms that wait for triage. A row outlives its job, so a campaign that ends loses none.
CREATE TABLE refract_queue (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    lane        integer NOT NULL REFERENCES refract_lanes ON DELETE CASCADE,
    packed      bytea NOT NULL
);
