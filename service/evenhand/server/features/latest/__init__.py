"""Which audits speak for a model now."""
