"""The live state of every stream: workers' reports go in, and snapshots come out."""

import logging
import threading
import time
from dataclasses import dataclass

import numpy as np

from streamseek.arrays import RowPool, grown
from streamseek.engine.layout import Layout, Stream, View
from streamseek.errors import NotFound, Unavailable
from streamseek.looks.lighting import BLIND_SECONDS
from streamseek.memory.base import MemoryBank
from streamseek.memory.surprise import Surprise
from streamseek.queries.probes import Probes
from streamseek.retrieval.board import Board
from streamseek.sources.health import Health, State
from streamseek.specs import StreamSpec
from streamseek.text import quoted
from streamseek.worker.interface import Assignment, Looks, Report

ROW = np.dtype(
    [
        ("live", bool),
        ("looked_at", np.float64),
        ("stamp", np.float64),  # the same on the worker's clock, which names the look
        ("looks", np.int64),
        ("surprise", np.float32),
        ("prediction_error", np.float32),
        ("blind_until", np.float64),
        ("black", bool),
        ("frozen", bool),
    ],
    align=True,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    layout: Layout
    rows: np.ndarray  # of ROW
    scores: np.ndarray  # of each view, for each query asked


@dataclass(frozen=True)
class Sightings:
    """What some views showed at their newest looks."""

    views: list[View]
    looks: Looks
    remembered: np.ndarray  # each view's vector, with its memory
    seconds: np.ndarray  # of the looks, on the engine's clock


class Table:
    def __init__(self, board: Board) -> None:
        self.version = 0  # rises with every change
        self._board, self._surprise = board, MemoryBank(Surprise())
        self._lock = threading.Lock()
        self._streams: dict[str, Stream] = {}
        self._views: dict[int, View] = {}
        self._pool, self._rows = RowPool(), np.zeros(0, ROW)
        self._layout: Layout | None = None

    def __len__(self) -> int:
        return len(self._streams)

    def __contains__(self, name: str) -> bool:
        return name in self._streams

    def named(self, name: str) -> Stream:
        if not (stream := self._streams.get(name) if isinstance(name, str) else None):
            raise NotFound(f"There is no stream named {quoted(name)}.")
        return stream

    def put(self, spec: StreamSpec, assignment: Assignment) -> None:
        """Add or change a stream. A view whose key stays keeps its memory. Zones are in the same order in both."""
        with self._lock:
            stream = self._streams.get(spec.name)
            if stream:
                self._drop(stream.assignment.views - assignment.views)
            if stream and stream.assignment.key == assignment.key:
                stream.spec, stream.assignment = spec, assignment
            else:
                stream = self._streams[spec.name] = Stream(spec, assignment, self._pool.take())
                self._views[assignment.key] = View(assignment.key, stream.row, stream)
            for zone, key in zip(spec.zones, assignment.zones):
                self._views[key] = self._views.get(key) or View(key, self._pool.take(), stream, zone)
            self._rows, self._layout, self.version = grown(self._rows, self._pool.size), None, self.version + 1

    def remove(self, name: str) -> None:
        with self._lock:
            self._drop(self._streams.pop(name).assignment.views)
            self._layout, self.version = None, self.version + 1

    def apply(self, report: Report) -> Sightings | None:
        with self._lock:
            for key, health in report.health.items():
                self._set_health(key, health)
            sightings = self._observe(report.looks, time.monotonic() - report.clock) if report.looks else None
            if doubts := {self._views[key].row: doubt for key, doubt in report.doubts.items() if key in self._views}:
                self._board.doubt(np.array(list(doubts)), np.array(list(doubts.values())))
            self.version += bool(report.health or sightings or doubts)
            return sightings

    def lose(self, keys: list[int], cause: str) -> None:
        with self._lock:
            for view in filter(None, map(self._views.get, keys)):
                self._set_health(view.key, Health(State.RECONNECTING, cause, view.stream.health.reconnects), quiet=True)
            self.version += 1

    def snapshot(self, probes: Probes | None = None) -> Snapshot:
        with self._lock:
            size = self._pool.size
            self._layout = self._layout or Layout(list(self._views.values()), size)
            scores = self._board.scores(probes, size) if probes else np.zeros((size, 0), np.float32)
            return Snapshot(self._layout, self._rows[:size].copy(), scores)

    def streams(self) -> list[Stream]:
        with self._lock:
            return list(self._streams.values())

    def row_of(self, stream: Stream) -> np.void:
        return self._rows[stream.row]

    def vector(self, name: str) -> np.ndarray:
        with self._lock:
            if not self._rows["live"][(row := self.named(name).row)]:
                raise Unavailable(f"The stream {name!r} is not live.")
            return self._board.vector(row)

    def _observe(self, looks: Looks, clock_offset: float) -> Sightings | None:
        found = [self._views.get(key) for key in looks.views.tolist()]
        if not (views := [view for view in found if view]):
            return None
        if len(views) < len(found):
            known = np.array([bool(view) for view in found])
            looks = Looks(*(column[known] for column in vars(looks).values()))
        rows, seconds, table = np.array([view.row for view in views]), looks.seconds + clock_offset, self._rows
        scenes = self._board.observe(rows, looks.vectors, seconds, looks.things)
        table["prediction_error"][rows], table["surprise"][rows] = self._surprise.update(rows, looks.vectors, seconds).T
        table["live"][rows], table["looked_at"][rows], table["stamp"][rows] = True, seconds, looks.seconds
        table["looks"][rows] += 1
        blind_until = np.where(table["blind_until"][rows], table["blind_until"][rows], seconds + BLIND_SECONDS)
        table["blind_until"][rows] = blind_until * looks.blind
        return Sightings(views, looks, scenes.vectors, seconds)

    def _set_health(self, key: int, health: Health, quiet: bool = False) -> None:
        if not (view := self._views.get(key)):
            return
        stream = view.stream
        if health.error and not stream.health.error and not quiet:
            log.warning("Stream %r: %s", stream.spec.name, health.error)
        elif health.state is State.LIVE and stream.health.error:
            log.info("Stream %r is back.", stream.spec.name)
        stream.health_at = stream.health_at if health.state is stream.health.state else time.monotonic()
        stream.health = health
        for condition in ("black", "frozen"):
            self._rows[condition][stream.row] = health.condition == condition
        if health.state is not State.LIVE:
            stream.was_live |= bool(self._rows["live"][stream.row])
            for row in (self._views[own].row for own in stream.assignment.views):
                self._rows["live"][row] = False
                self._board.forget(row)

    def _drop(self, keys: set[int]) -> None:
        for row in (self._views.pop(key).row for key in keys):
            self._rows[row] = 0
            self._board.forget(row)
            self._surprise.forget(row)
            self._pool.give_back(row)
