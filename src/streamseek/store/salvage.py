"""Repairing a damaged store: what can be read is copied, and the original is kept as it is."""

import contextlib
import os
import shutil
import sqlite3
import time
from pathlib import Path

from streamseek.store.files import (
    FORMAT_VERSION,
    MEDIA_FOLDER,
    VERSION_IN_HEADER,
    create_store,
    remove_with_journals,
    replace_durably,
)

CHECKED_BYTES = 100_000_000  # a larger store would delay the start; its damage shows when it is read
# In the order of their references. The others hold what can be worked out again.
TABLES = (
    *("records", "sightings", "alerts", "media", "alert_media", "packed_media"),
    *("deliveries", "moments", "moment_pictures", "verdicts", "recording_folders", "erasures", "examples"),
    "passages",
)
LONGEST_SKIP = 2**40


def is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def looks_damaged(path: Path) -> bool:
    if not path.exists() or not path.stat().st_size:
        return False
    check = "PRAGMA quick_check(1)" if path.stat().st_size < CHECKED_BYTES else "PRAGMA quick_check(records)"
    try:
        with contextlib.closing(sqlite3.connect(path)) as connection:
            return connection.execute(check).fetchone() != ("ok",)
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return True
        raise


def salvage(path: Path) -> Path:
    """Returns where the original now is. The store is replaced in one step, so a crash here loses nothing."""
    kept, fresh = (path.with_name(f"{path.name}.{ending}") for ending in (f"damaged-{time.time_ns()}", "repairing"))
    remove_with_journals(fresh)
    with path.open("rb") as file:
        version = int.from_bytes(file.read(100)[VERSION_IN_HEADER])
    new = create_store(fresh, version if 1 <= version <= FORMAT_VERSION else FORMAT_VERSION)
    with contextlib.closing(sqlite3.connect(path)) as old, contextlib.closing(new):
        new.execute("PRAGMA foreign_keys = ON")
        with contextlib.suppress(sqlite3.DatabaseError):
            old.execute("PRAGMA writable_schema = ON")  # which also lets a truncated file be read
        present = {name for (name,) in new.execute("SELECT name FROM sqlite_master")}
        with new:
            for table in filter(present.__contains__, TABLES):
                _copy(old, new, table)
    if (media := path.with_name(MEDIA_FOLDER)).is_dir():  # the files of lost rows would be removed as strays
        shutil.copytree(media, f"{kept}-media", copy_function=os.link)
    os.link(path, kept)
    for ending in ("-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            Path(f"{path}{ending}").rename(f"{kept}{ending}")
    replace_durably(fresh, path)
    return kept


def _copy(old: sqlite3.Connection, new: sqlite3.Connection, table: str) -> None:
    """After a bad page, try again further on: row by row at first, and then in ever longer skips."""
    last = 0
    failures = 0
    while (skip := int(failures * 1.02**failures)) < LONGEST_SKIP:
        try:
            # One row at a time, since a cursor that meets a bad page also drops the good row before it.
            row = old.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? LIMIT 1", (last + skip,)).fetchone()
        except sqlite3.DatabaseError:
            failures += 1
            continue
        if row is None or row[0] <= last:
            return
        last = row[0]
        failures = 0
        with contextlib.suppress(sqlite3.IntegrityError):
            new.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * (len(row) - 1))})", row[1:])
