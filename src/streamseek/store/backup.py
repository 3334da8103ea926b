"""A backup is one SQLite file: a snapshot of the store with the media packed inside. It opens as a store."""

import contextlib
import os
import sqlite3
import tempfile
from pathlib import Path

from filelock import FileLock

from streamseek.common.errors import InvalidInput
from streamseek.store.files import (
    BACKUP_LOCK,
    FILE_NAME,
    MEDIA_FOLDER,
    VERSION_IN_HEADER,
    remove_with_journals,
    replace_durably,
)


def back_up(folder: Path, out: Path) -> None:
    """Safe while a server writes. `out` is replaced only by a complete backup, which only its owner can read."""
    store = folder / FILE_NAME
    try:
        if not store.is_file():
            raise InvalidInput(f"There is no store in {folder}. Give the server's --data-dir or --config.")
        if out.is_dir() or (out.exists() and not out.is_file()):
            raise InvalidInput(f"{out} is not a plain file. Name the file to write.")
        if out.resolve().is_relative_to(folder.resolve()) and out.name.startswith(
            ("streamseek", "token", "view-token")
        ):
            raise InvalidInput("That name belongs to the store itself. Write the backup elsewhere.")
        if out.exists() and out.stat().st_size and _format_of(out) != _format_of(store):
            raise InvalidInput(f"{out} exists, and is not a backup in the store's present format. Choose another name.")
        descriptor, partial = tempfile.mkstemp(".partial", f"{out.name}.", out.parent)
        os.close(descriptor)
        try:
            with FileLock(folder / BACKUP_LOCK):
                if os.name == "posix" and os.geteuid() == 0:  # or the server could never take the lock again
                    os.chown(folder / BACKUP_LOCK, store.stat().st_uid, -1, follow_symlinks=False)
                _write(store, Path(partial))
            replace_durably(Path(partial), out)
        finally:
            remove_with_journals(Path(partial))
    except (OSError, sqlite3.Error) as error:
        raise InvalidInput(f"Cannot back up {folder} to {out}: {getattr(error, 'strerror', error)}.") from None


def _format_of(path: Path) -> int | None:
    with path.open("rb") as file:
        header = file.read(100)
    return int.from_bytes(header[VERSION_IN_HEADER]) if header.startswith(b"SQLite format 3") else None


def _write(store: Path, out: Path) -> None:
    with contextlib.closing(sqlite3.connect(store)) as source, contextlib.closing(sqlite3.connect(out)) as copy:
        source.backup(copy)  # in a single step, which later writes cannot make start again
        copy.execute("PRAGMA journal_mode = OFF")
        if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'packed_media'").fetchone():
            return  # not yet migrated, so its media is inside already
        with copy:
            for (name,) in copy.execute("SELECT name FROM media EXCEPT SELECT name FROM packed_media").fetchall():
                with contextlib.suppress(FileNotFoundError):
                    content = (store.with_name(MEDIA_FOLDER) / name).read_bytes()
                    copy.execute("INSERT INTO packed_media VALUES (?, ?)", (name, content))
