"""Keeps a node's recordings within their limits of age and size."""

import contextlib
import itertools
import math
import re
import shutil
from pathlib import Path

from streamseek.recording.segment_files import (
    HOUR_SECONDS,
    LONGEST_SEGMENT_SECONDS,
    Segment,
    entries_in,
    hours_in,
    segments_between,
    segments_in_hour,
)

OWN_FOLDER = re.compile(r"[0-9a-f]{32}")  # whatever else lies in the root is someone else's
# Recording stops this far from a full disk, which leaves the rest to alerts and history.
SPARE_BYTES = 1_000_000_000
SPARE_SHARE = 0.2  # of a small disk
RESUMING = 1.25  # times that, so that it does not start and stop by turns


class Room:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.oldest: float | None = None
        self.is_cut_short = False  # by the limit of size
        self._bytes: dict[tuple[int, str], int] = {}  # by hour and folder
        self._open_from = -math.inf  # the first hour whose files may have changed since they were counted

    @property
    def used_bytes(self) -> int:
        return sum(self._bytes.copy().values())

    def is_disk_full(self, was_full: bool) -> bool:
        disk = shutil.disk_usage(next(folder for folder in (self.root, *self.root.parents) if folder.exists()))
        return disk.free < min(SPARE_BYTES, SPARE_SHARE * disk.total) * (RESUMING if was_full else 1)

    def erase(self, folder: str, since: float, until: float) -> None:
        for segment in list(segments_between(self.root, folder, since, until)):
            self._delete(segment)

    def enforce(self, date: float, oldest_date: float, max_bytes: float) -> None:
        """The oldest go first, whichever stream they are of."""
        self._count(date)
        excess = self.used_bytes - max_bytes
        self.oldest = None
        for hour, own in itertools.groupby(sorted(self._bytes), lambda key: key[0]):
            for segment in sorted(each for _, folder in own for each in segments_in_hour(self.root, folder, hour)):
                if segment.end >= oldest_date and excess <= 0:
                    self.oldest = segment.start
                    return
                self.is_cut_short = segment.end >= oldest_date
                excess -= segment.bytes
                self._delete(segment)

    def _count(self, date: float) -> None:
        this_hour = int(date // HOUR_SECONDS)
        # After a first count, or a jump of the clock, only the newest hours can change.
        is_steady = 0 <= this_hour - self._open_from <= 2
        for folder in (entry.name for entry in entries_in(self.root) if OWN_FOLDER.fullmatch(entry.name)):
            for hour in range(int(self._open_from), this_hour + 1) if is_steady else hours_in(self.root, folder):
                if segments := segments_in_hour(self.root, folder, hour):
                    self._bytes[hour, folder] = sum(segment.bytes for segment in segments)
        self._open_from = (date - 2 * LONGEST_SEGMENT_SECONDS) // HOUR_SECONDS

    def _delete(self, segment: Segment) -> None:
        path = self.root / segment.name
        path.unlink(missing_ok=True)
        key = int(path.parent.name), path.parent.parent.name
        self._bytes[key] = max(self._bytes.get(key, 0) - segment.bytes, 0)
        with contextlib.suppress(OSError):  # unless it holds more
            path.parent.rmdir()
            del self._bytes[key]
