"""Deleting a stretch of time from one of history's tables."""

import functools
import itertools
import sqlite3
from collections.abc import Sequence

from streamseek.store.database import Database

ERASED_AT_ONCE = 500


def erase_rows(
    database: Database, table: str, longest_seconds: float, stream: str | None, since: float, until: float
) -> int:
    """A few at a time, so that alerts get their turn to be written. No row lasts more than `longest_seconds`."""
    condition = "started_at BETWEEN ?1 AND ?2 AND ended_at >= ?3 AND (?4 ISNULL OR stream = ?4)"
    rows = database.read(f"SELECT id FROM {table} WHERE {condition}", since - longest_seconds, until, since, stream)
    for batch in itertools.batched(rows, ERASED_AT_ONCE, strict=False):
        database.write_urgently(functools.partial(_delete, table, batch))
    return len(rows)


def _delete(table: str, rows: Sequence[tuple[int]], writer: sqlite3.Connection) -> None:
    writer.executemany(f"DELETE FROM {table} WHERE id = ?", rows)
