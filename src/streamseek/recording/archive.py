"""A node's recordings: written as the engine's plan says, and read for it."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av

from streamseek.common.periodic import PeriodicTask
from streamseek.ingest.packet_buffer import PacketBuffer
from streamseek.recording.room import Room
from streamseek.recording.segment_files import Segment, segments_between
from streamseek.recording.segment_writer import SegmentWriter
from streamseek.recording.tracks import Tracks, read_tracks

WRITE_SECONDS = 1.0
TIDY_SECONDS = 5.0  # longer lets the recordings pass their size by more
DISK_FULL = "Recording has stopped, because its disk is nearly full. Free some space, or lower recording_gigabytes."


class Erasure(NamedTuple):
    folder: str
    since: float
    until: float


@dataclass(frozen=True)
class RecordingPlan:
    root: Path
    folders: dict[int, str]  # of the streams to record, by key
    date: float  # now, by the engine's clock, which a node's own may differ from
    oldest_date: float  # that is kept
    max_bytes: float
    erasures: frozenset[Erasure]  # repeated, so that a node which was away catches up
    keeps_folder: bool = True  # of the processes that write to one folder, only one counts and deletes


@dataclass(frozen=True)
class ArchiveState:
    used_bytes: int
    oldest: float | None
    is_cut_short: bool  # by the limit of size
    problem: str | None
    unrecordable: frozenset[int]  # streams whose video no MP4 can hold


class Archive:
    def __init__(self, packet_buffer_of: Callable[[int], PacketBuffer | None]) -> None:
        self._packet_buffer_of = packet_buffer_of
        self._plan: RecordingPlan | None = None
        self._room: Room | None = None
        self._date_offset = 0.0
        self._writers: dict[int, SegmentWriter] = {}
        self._erased: frozenset[Erasure] = frozenset()
        self._problem: str | None = None
        self._failed: set[int] = set()
        self._writing = threading.Lock()
        self._tasks = (
            PeriodicTask("recording", self.write, WRITE_SECONDS),
            PeriodicTask("recording upkeep", self._tidy, TIDY_SECONDS),
        )
        for task in self._tasks:
            task.start()

    def follow(self, plan: RecordingPlan) -> ArchiveState:
        self._date_offset = plan.date - time.monotonic()
        room = self._room = self._room or Room(plan.root)
        is_new = not self._plan or (plan.erasures, plan.keeps_folder) != (self._plan.erasures, self._plan.keeps_folder)
        self._plan = plan
        if is_new:
            self._tasks[1].wake()
        raw = {key for key, own in self._writers.copy().items() if _is_raw(own.packet_buffer)}
        problem = self._problem or next((task.problem for task in self._tasks if task.problem), None)
        return ArchiveState(room.used_bytes, room.oldest, room.is_cut_short, problem, frozenset(raw | self._failed))

    def write(self, is_last: bool = False) -> None:
        with self._writing:
            if not (plan := self._plan) or not self._room:
                return
            wanted = {} if is_last else {key: own for key in plan.folders if (own := self._packet_buffer_of(key))}
            for key in wanted.keys() - self._writers.keys():
                self._writers[key] = SegmentWriter(wanted[key], plan.root, plan.folders[key])
            is_full = bool(self._writers) and self._room.is_disk_full(self._problem == DISK_FULL)
            problem = DISK_FULL if is_full else None
            for key, writer in list(self._writers.items()):
                is_done = wanted.get(key) is not writer.packet_buffer
                problem = self._write_one(key, writer, is_full, is_done) or problem
                if is_done:
                    del self._writers[key]
            self._problem = problem

    def segments(self, folders: Sequence[str], since: float, until: float) -> dict[str, Segment]:
        if not (plan := self._plan):
            return {}
        # A file is empty until its first fragment is whole.
        found = (each for folder in folders for each in segments_between(plan.root, folder, since, until) if each.bytes)
        pending = plan.erasures - self._erased
        return {each.name: each for each in found if not any(_covers(erasure, each) for erasure in pending)}

    def tracks(self, names: Sequence[str]) -> dict[str, Tracks]:
        found = {}
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                if self._plan and (tracks := read_tracks(self._plan.root / name)):
                    found[name] = tracks
        return found

    def read(self, name: str, start: int, end: int) -> bytes | None:
        with contextlib.suppress(FileNotFoundError):
            if self._plan:
                with (self._plan.root / name).open("rb") as file:
                    file.seek(start)
                    return file.read(end - start)
        return None

    def close(self) -> None:
        for task in self._tasks:
            task.stop()
        self.write(is_last=True)

    def _write_one(self, key: int, writer: SegmentWriter, is_full: bool, is_done: bool) -> str | None:
        """Gives the disk's problem, if it has one. A stream's own trouble stops no other."""
        problem = None
        try:
            if not is_full:
                writer.write(time.monotonic(), self._date_offset, is_done)
                self._failed.discard(key)
                if not is_done:
                    return None
        except av.FFmpegError:
            self._failed.add(key)
        except OSError as error:
            problem = f"Recording has stopped, because recording_dir cannot be written to ({error.strerror})."
        with contextlib.suppress(OSError, av.FFmpegError):
            writer.skip()
        return problem

    def _tidy(self) -> None:
        if (plan := self._plan) and plan.keeps_folder and (room := self._room):
            date = time.monotonic() + self._date_offset
            if pending := plan.erasures - self._erased:
                self.write()  # or what a removed stream still holds would become a new file
                for erasure in pending:
                    room.erase(*erasure)
            # Video from just before an erasure may reach the disk after it, so it is done again.
            self._erased = frozenset(each for each in plan.erasures if each.until < date - TIDY_SECONDS)
            room.enforce(date, plan.oldest_date, plan.max_bytes)


def _is_raw(packet_buffer: PacketBuffer) -> bool:
    return bool(packet_buffer.format.size[0] and not packet_buffer.format.template)


def _covers(erasure: Erasure, segment: Segment) -> bool:
    return segment.name.startswith(erasure.folder) and segment.start < erasure.until and segment.end > erasure.since
