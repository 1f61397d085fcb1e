DROP TABLE refract_self_errors, refract_findings, refract_shifts, refract_lanes, refract_shaders, refract_campaigns;
