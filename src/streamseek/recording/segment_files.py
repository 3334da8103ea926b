"""Where segments lie: FOLDER/HOUR/MILLISECOND.mp4, both since 1970. A file's modification time is its end.

The files are their own index, so none can be lost by a crash, and each node knows what it holds.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HOUR_SECONDS = 3600
SEGMENT_SECONDS = 30.0  # and then up to the next keyframe. Erasing takes whole segments
LONGEST_SEGMENT_SECONDS = 300.0


class Segment(NamedTuple):
    start: float
    end: float
    name: str  # its path from the root
    bytes: int


def segment_name(folder: str, date: float) -> str:
    return f"{folder}/{int(date // HOUR_SECONDS)}/{int(1000 * date)}.mp4"


def entries_in(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except FileNotFoundError, NotADirectoryError:
        return []


def hours_in(root: Path, folder: str) -> list[int]:
    return sorted(int(entry.name) for entry in entries_in(root / folder) if entry.name.isdecimal())


def segments_in_hour(root: Path, folder: str, hour: int) -> list[Segment]:
    found = []
    for entry in entries_in(root / folder / str(hour)):
        if entry.name.endswith(".mp4") and (stem := entry.name.removesuffix(".mp4")).isdecimal():
            with contextlib.suppress(FileNotFoundError):
                status = entry.stat()
                start = int(stem) / 1000
                # A copy that did not keep the times has later ones.
                end = round(min(max(status.st_mtime, start), start + LONGEST_SEGMENT_SECONDS), 3)
                found.append(Segment(start, end, f"{folder}/{hour}/{entry.name}", status.st_size))
    return sorted(found)


def segments_between(root: Path, folder: str, since: float, until: float) -> Iterator[Segment]:
    for hour in hours_in(root, folder):
        if since - LONGEST_SEGMENT_SECONDS - HOUR_SECONDS <= hour * HOUR_SECONDS <= until:
            yield from (
                each for each in segments_in_hour(root, folder, hour) if each.start < until and each.end > since
            )
