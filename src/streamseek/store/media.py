"""The pictures and video of alerts, as files that any number of alerts share."""

import contextlib
import itertools
import json
import re
import sqlite3
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from filelock import FileLock, Timeout

from streamseek.common.errors import NotFound
from streamseek.ingest.pictures import Box
from streamseek.store.columns import box_from, box_to_text
from streamseek.store.database import Database
from streamseek.store.files import BACKUP_LOCK, MEDIA_FOLDER, Media, bytes_on_disk, sync, write_whole

OWN_FILE = re.compile(r"[0-9a-f]{32}\.(jpg|mp4)(\.partial)?")
UNPACKED_BYTES = 20_000_000  # at a time, so that unpacking needs little more room than that


@dataclass(frozen=True)
class Attachment:
    """An alert's picture, or the segments of its clip in order."""

    alert: str
    names: Sequence[str]
    seconds: Sequence[float] = ()  # that a clip takes of each segment, which may have grown since
    clip_offset_seconds: float | None = None
    box: Box | None = None  # to draw on a picture


class StoredMedia(NamedTuple):
    files: list[bytes]
    seconds: list[float]  # to take of each, if they are segments
    box: Box | None


class MediaStore:
    """A file is written before its row and removed after it, so a crash can only leave a stray file."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / MEDIA_FOLDER
        self._lock = threading.Lock()

    def attach(self, kind: Media, attachments: Iterable[Attachment], files: Mapping[str, bytes]) -> None:
        """`files` holds what is not stored yet, by name. A segment that has grown replaces its shorter self."""
        self._database.require_room()
        with self._lock:
            try:
                sizes = self._write(files)
                with self._database.writing() as writer:
                    for attachment in attachments:
                        _link(writer, kind, attachment, sizes)
            finally:
                self._remove_unlisted(files)

    def new_bytes(self, files: Mapping[str, bytes]) -> int:
        """How much more room these would take."""
        rows = self._database.read(
            "SELECT coalesce(sum(bytes), 0) FROM media WHERE name IN (SELECT value FROM json_each(?))",
            json.dumps([*files]),
        )
        return max(sum(map(bytes_on_disk, files.values())) - rows[0][0], 0)

    def read(self, alert: str, kind: Media) -> StoredMedia:
        rows = self._database.read(
            "SELECT name, seconds, (SELECT content FROM packed_media WHERE name = media.name), picture_box "
            "FROM alerts JOIN alert_media AS own ON alert = number JOIN media ON media.id = media "
            "WHERE alerts.id = ? AND own.kind = ? ORDER BY position",
            *(alert, kind),
        )
        with contextlib.suppress(FileNotFoundError):
            if rows:
                files = [packed or (self._folder / name).read_bytes() for name, _, packed, _ in rows]
                return StoredMedia(files, [row[1] for row in rows if row[1] is not None], box_from(rows[0][3]))
        raise NotFound(f"No {kind} is stored for that alert.")

    def unpack(self) -> bool:
        """Move some of the files that a backup or a migration left inside the database. True when none is left."""
        with self._lock:
            files: dict[str, bytes] = {}
            with self._database.reading() as reader:
                for name, content in reader.execute("SELECT name, content FROM packed_media"):
                    files[name] = content
                    if sum(map(len, files.values())) > UNPACKED_BYTES or len(files) > 200:
                        break
            if not files:
                return True
            self._database.require_room()
            self._write({name: content for name, content in files.items() if OWN_FILE.fullmatch(name)})
            with self._database.writing() as writer:
                writer.executemany("DELETE FROM packed_media WHERE name = ?", zip(files))
            return False

    def remove_discarded(self) -> None:
        with self._lock:
            if not (names := self._database.read("SELECT name FROM discarded_media")):
                return
            backup_lock = FileLock(self._database.folder / BACKUP_LOCK, blocking=False)
            with self._database.explained(), contextlib.suppress(Timeout, PermissionError), backup_lock:
                for (name,) in names:
                    if OWN_FILE.fullmatch(name):
                        (self._folder / name).unlink(missing_ok=True)
                with self._database.writing(despite_problem=True) as writer:
                    writer.executemany("DELETE FROM discarded_media WHERE name = ?", names)

    def remove_strays(self) -> None:
        """What a crash, a repair or a restored backup has left behind."""
        with self._lock:
            with self._database.writing() as writer:
                writer.execute("DELETE FROM media WHERE id NOT IN (SELECT media FROM alert_media)")
            self._remove_unlisted([path.name for path in self._folder.glob("*") if OWN_FILE.fullmatch(path.name)])

    def _write(self, files: Mapping[str, bytes]) -> dict[str, int]:
        """Gives each file's size on disk."""
        with self._database.explained():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            for name, content in files.items():
                path = self._folder / name
                if not path.exists() or path.stat().st_size < len(content):
                    write_whole(path, content)
            sync(self._folder)
        return {name: bytes_on_disk(content) for name, content in files.items()}

    def _remove_unlisted(self, names: Iterable[str]) -> None:
        listed = "SELECT 1 FROM media WHERE name = ?1 UNION ALL SELECT 1 FROM discarded_media WHERE name = ?1"
        with self._database.reading() as reader:
            for name in names:
                if not reader.execute(listed, (name,)).fetchone():
                    (self._folder / name).unlink(missing_ok=True)


def _link(writer: sqlite3.Connection, kind: Media, attachment: Attachment, sizes: Mapping[str, int]) -> None:
    if not (found := writer.execute("SELECT number FROM alerts WHERE id = ?", (attachment.alert,)).fetchone()):
        return
    if attachment.names[0] not in sizes and not _is_stored(writer, attachment.names[0]):
        return  # the size cap has taken the start of a clip that was still growing
    if kind == "picture":
        writer.execute("DELETE FROM alert_media WHERE alert = ? AND kind = ?", (found[0], kind))
        writer.execute("UPDATE alerts SET picture_box = ? WHERE number = ?", (box_to_text(attachment.box), *found))
    else:
        offset = attachment.clip_offset_seconds
        writer.execute("UPDATE alerts SET clip_offset_seconds = ? WHERE number = ?", (offset, *found))
    for position, (name, seconds) in enumerate(itertools.zip_longest(attachment.names, attachment.seconds)):
        if name in sizes:
            writer.execute(
                "INSERT INTO media VALUES (NULL, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET bytes = excluded.bytes WHERE excluded.bytes > bytes",
                (name, kind, sizes[name]),
            )
        writer.execute(
            "INSERT INTO alert_media SELECT ?, kind, ?, id, ? FROM media WHERE name = ? "
            "ON CONFLICT DO UPDATE SET seconds = excluded.seconds WHERE excluded.seconds > seconds",
            (*found, position, seconds, name),
        )


def _is_stored(writer: sqlite3.Connection, name: str) -> bool:
    return bool(writer.execute("SELECT 1 FROM media WHERE name = ?", (name,)).fetchone())
