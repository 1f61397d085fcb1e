DROP TABLE refract_queue;
