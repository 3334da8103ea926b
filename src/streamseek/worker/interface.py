"""All that passes between the engine and a worker. Everything here can be pickled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from streamseek.errors import Unavailable
from streamseek.sources.address import Source
from streamseek.sources.health import Health
from streamseek.sources.pictures import Box
from streamseek.sources.remux import Segment

LookId = tuple[int, float]  # a view, and the look's time on the worker's clock


class WorkerLost(Unavailable):
    """The worker has died or hung, and the engine should start another."""

    culprit: int | None = None  # the stream whose decoder crashed it, where that is known


@dataclass(frozen=True)
class Assignment:
    """A stream to watch. Keys are never reused, so a late report about a removed stream fits nothing."""

    key: int  # of the stream, and of the view that is its whole frame
    source: Source | None  # None for frames that are pushed
    zones: dict[int, Box] = field(default_factory=dict)  # further views, by key
    viewing_source: Source | None = None  # a larger stream of the same camera, opened only for players

    @property
    def views(self) -> set[int]:
        return {self.key, *self.zones}


@dataclass(frozen=True)
class Looks:
    """At most one for each view."""

    views: np.ndarray
    vectors: np.ndarray
    seconds: np.ndarray  # when each frame arrived
    things: np.ndarray  # `Judge.things_in`, worked out here to spare an engine that has many workers
    blind: np.ndarray  # the camera was dazzled or in sudden dark, so what is missing may still be there


@dataclass(frozen=True)
class Report:
    """What changed since the last report."""

    clock: float  # now, on the clock that `looks.seconds` uses
    looks: Looks | None = None
    doubts: dict[int, float] = field(default_factory=dict)  # view: likelihood that it changed since its last look
    health: dict[int, Health] = field(default_factory=dict)  # by stream
    cut_delay_seconds: float = 0.0  # from a cut to its look, lately
    problem: str | None = None  # why some streams are missing, in a worker of many parts
    nodes: dict[str, int] = field(default_factory=dict)  # and how many streams each part has
    crashed: int | None = None  # a stream that crashed one such part, and has been released


class Worker(Protocol):
    def assign(self, assignment: Assignment) -> None:
        """Start watching a stream, or change its zones."""

    def release(self, key: int) -> None: ...

    def push(self, key: int, picture: np.ndarray) -> None: ...

    def report(self, wait_seconds: float) -> Report:
        """Returns as soon as there is news. Only the newest look of a view is kept, so nothing piles up."""

    def pictures(self, keys: Sequence[int], longest_side: int) -> dict[int, bytes]:
        """The newest frame of each of these streams, as a JPEG."""

    def look_pictures(self, looks: Sequence[LookId], longest_side: int) -> dict[LookId, bytes]:
        """What the encoder saw in these looks, for those among a view's last few."""

    def segments(self, key: int, start_age_seconds: float, end_age_seconds: float) -> list[Segment]:
        """The stream's video between those two times ago, as far as it is still held."""

    def video(self, key: int, viewer: str) -> bytes | None:
        """This viewer's next piece of fragmented MP4, or None at its end. A viewer that stops asking is forgotten."""

    def encode(self, picture: np.ndarray) -> np.ndarray:
        """The vector of a picture that is in no stream."""

    def close(self) -> None: ...
