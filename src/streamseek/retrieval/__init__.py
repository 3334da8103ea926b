"""From memories and queries to answers. No thread, clock or I/O: the engine and the evaluation share it."""
