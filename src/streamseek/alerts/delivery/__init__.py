"""Getting alerts to their receivers, at least once."""
