"""Opening the store, and what its failures mean to a user."""

import contextlib
import logging
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from streamseek.errors import InvalidInput, Unavailable
from streamseek.store.salvage import is_damage, looks_damaged, salvage

FORMAT_VERSION = 1
FILE_NAME = "streamseek.db"

log = logging.getLogger(__name__)


class Database:
    """Holds the data folder for one engine. A committed write is on disk when `writing` returns."""

    def __init__(self, folder: Path) -> None:
        self.problem: str | None = None
        self.path, self._damage_mark = folder / FILE_NAME, folder / "needs-repair"
        self._write_lock = threading.Lock()
        self._folder_lock = FileLock(folder / "lock", blocking=False, thread_local=False)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder_lock.acquire()
            if self._damage_mark.exists() or looks_damaged(self.path):
                kept = salvage(self.path, connect)
                self._damage_mark.unlink(missing_ok=True)
                log.error("The store was damaged. All that could be read was copied; the original is %s.", kept)
            self._writer = connect(self.path)
        except Timeout:
            raise InvalidInput(
                f"Another streamseek is using {folder}. Stop it, or choose another --data-dir."
            ) from None
        except (OSError, sqlite3.Error, InvalidInput) as error:
            self._folder_lock.release()
            raise InvalidInput(f"Cannot use the data folder {folder}: {getattr(error, 'strerror', error)}") from None

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._write_lock, self._explained():
            changes = self._writer.total_changes
            with self._writer:
                yield self._writer
            if self._writer.total_changes > changes and not self._damage_mark.exists():
                self.problem = None

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """On a connection of its own, so that a long read holds up nothing."""
        with self._explained(), contextlib.closing(sqlite3.connect(self.path)) as reader:
            yield reader

    def read(self, statement: str, *values: Any) -> list[Any]:
        with self.reading() as reader:
            return reader.execute(statement, values).fetchall()

    def close(self) -> None:
        with self._write_lock:
            self._writer.close()
        self._folder_lock.release()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                problem = "The store is damaged. Restart streamseek to repair it."
                with contextlib.suppress(OSError):
                    self._damage_mark.touch()
            elif isinstance(error, sqlite3.OperationalError):
                problem = f"The store cannot be used ({error}). Check the free space in the data folder."
            else:
                raise
            if problem != self.problem:
                log.error("%s Live search goes on.", problem)
            self.problem = problem
            raise Unavailable(problem) from None


def connect(path: Path) -> sqlite3.Connection:
    # SQLite gives its other files the permissions of this one.
    path.touch(mode=0o600)
    path.chmod(0o600)
    connection = sqlite3.connect(path, check_same_thread=False)
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        connection.close()
        raise InvalidInput("A newer version of streamseek wrote it.")
    if version == 0:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        connection.executescript(
            f"PRAGMA auto_vacuum = INCREMENTAL; BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
        )
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
        "PRAGMA journal_size_limit = 16000000;"
    )
    return connection
