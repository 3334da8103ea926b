"""The data folder's files: their names, and writing them privately and durably."""

import contextlib
import hashlib
import os
import sqlite3
from pathlib import Path
from typing import Literal

Media = Literal["picture", "clip"]

FORMAT_VERSION = 2
FILE_NAME = "streamseek.db"
MEDIA_FOLDER = "streamseek-media"
BACKUP_LOCK = "backup.lock"  # while it is held, no media file is removed
SUFFIXES = {"picture": ".jpg", "clip": ".mp4"}
BLOCK_BYTES = 4096
VERSION_IN_HEADER = slice(60, 64)  # of an SQLite file


def create_store(path: Path, version: int) -> sqlite3.Connection:
    # SQLite gives its other files the permissions of this one.
    path.touch(mode=0o600)
    connection = sqlite3.connect(path, check_same_thread=False)
    schema = (Path(__file__).with_name("schemas") / f"{version}.sql").read_text(encoding="utf-8")
    connection.executescript(
        f"PRAGMA auto_vacuum = INCREMENTAL; BEGIN; {schema} PRAGMA user_version = {version}; COMMIT;"
    )
    return connection


def version_of(path: Path) -> int:
    """0 for a store that is still to be made."""
    if not path.exists():
        return 0
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def media_name(identity: bytes, kind: Media) -> str:
    return hashlib.sha256(identity).hexdigest()[:32] + SUFFIXES[kind]


def bytes_on_disk(content: bytes) -> int:
    return -(-len(content) // BLOCK_BYTES) * BLOCK_BYTES


def write_whole(path: Path, content: bytes) -> None:
    """The file is either as it was or complete. Call `sync` on its folder afterwards."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.touch(mode=0o600)
        partial.write_bytes(content)
        replace_durably(partial, path, sync_folder=False)
    finally:
        partial.unlink(missing_ok=True)


def replace_durably(new: Path, path: Path, sync_folder: bool = True) -> None:
    with new.open("r+b") as file:
        os.fsync(file.fileno())
    new.replace(path)
    if sync_folder:
        sync(path.parent)


def sync(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_with_journals(path: Path) -> None:
    for ending in ("", "-journal", "-wal", "-shm"):
        Path(f"{path}{ending}").unlink(missing_ok=True)
