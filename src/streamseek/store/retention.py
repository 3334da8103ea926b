"""Deleting what is too old, and the oldest of what does not fit."""

import sqlite3

from streamseek.specs import DAY_SECONDS
from streamseek.store.database import Database

CHUNKS = {"moments": 500, "alerts": 20}  # rows a transaction, so that other writes get their turn
MOST_CHUNKS = 200


def enforce_retention(database: Database, now: float, days: dict[str, float], max_bytes: float) -> None:
    """`days` is the longest life for each of the tables `moments` and `alerts`."""
    for _ in range(MOST_CHUNKS):
        with database.writing() as writer:
            if not _delete_some(writer, now, days, max_bytes):
                break
    with database.writing() as writer:
        if _pragma(writer, "freelist_count") > 2000:
            writer.execute("PRAGMA incremental_vacuum(20000)").fetchall()


def _delete_some(writer: sqlite3.Connection, now: float, days: dict[str, float], max_bytes: float) -> bool:
    oldest = {
        table: f"SELECT rowid FROM {table} WHERE ended_at NOTNULL ORDER BY rowid LIMIT {CHUNKS[table]}"
        for table in days
    }
    life_used = {}
    for table, rows in oldest.items():
        life = days[table] * DAY_SECONDS
        if writer.execute(f"DELETE FROM {table} WHERE rowid IN ({rows}) AND ended_at < ?", (now - life,)).rowcount:
            return True
        if (
            first := writer.execute(f"SELECT min(ended_at) FROM {table} WHERE rowid IN ({rows})").fetchone()[0]
        ) is not None:
            life_used[table] = (now - first) / max(life, 1)
    used = (_pragma(writer, "page_count") - _pragma(writer, "freelist_count")) * _pragma(writer, "page_size")
    if used <= max_bytes or not life_used:
        return False
    table = max(life_used, key=life_used.__getitem__)
    writer.execute(f"DELETE FROM {table} WHERE rowid IN ({oldest[table]})")
    return True


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]
