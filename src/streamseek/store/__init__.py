"""One SQLite file for streams, watches, alerts and history, and a folder beside it for the alerts' media."""
