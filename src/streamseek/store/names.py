"""The tables that carry a stream's or a watch's name."""

import sqlite3

TABLES = {
    "stream": ("alerts", "verdicts", "moments", "passages", "recording_folders"),
    "watch": ("alerts", "verdicts", "deliveries"),
}


def rename_everywhere(writer: sqlite3.Connection, kind: str, old: str, new: str) -> None:
    for table in TABLES[kind]:
        writer.execute(f"UPDATE {table} SET {kind} = ? WHERE {kind} = ?", (new, old))
