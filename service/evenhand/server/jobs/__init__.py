"""The durable queue. This is the only place that knows DBOS."""
