"""One SQLite file for streams, watches, alerts and history."""
