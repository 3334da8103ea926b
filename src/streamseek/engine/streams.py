"""The engine's table of streams: their names, their health, and their rows on the board."""

import itertools
import logging
import threading
import time
from dataclasses import dataclass, field, replace

import numpy as np

from streamseek.arrays import RowPool, grown
from streamseek.errors import NameTaken, NotFound
from streamseek.queries.probes import Probes
from streamseek.retrieval.board import Board
from streamseek.sources.address import Source
from streamseek.sources.reader import Health, State
from streamseek.worker.interface import Assignment, Report

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StreamInfo:
    name: str
    url: str | None  # without secrets; None for pushed frames
    state: State
    error: str | None
    age_seconds: float | None  # of the last look


@dataclass(frozen=True)
class Result:
    stream: str
    score: float
    age_seconds: float


@dataclass
class Stream:
    name: str
    assignment: Assignment
    row: int
    health: Health = field(default_factory=Health)
    was_live: bool = False


class StreamTable:
    def __init__(self, board: Board) -> None:
        self._board, self._rows, self._keys = board, RowPool(), itertools.count()
        self._lock = threading.Lock()
        self._by_name: dict[str, Stream] = {}
        self._by_key: dict[int, Stream] = {}
        self._by_row: dict[int, Stream] = {}
        self._live = np.zeros(0, bool)
        self._looked_at = np.zeros(0)

    def add(self, name: str, source: Source | None) -> Assignment:
        with self._lock:
            if name in self._by_name:
                raise NameTaken(f"There is already a stream named {name!r}.")
            stream = Stream(name, Assignment(next(self._keys), source), self._rows.take())
            self._by_name[name] = self._by_key[stream.assignment.key] = self._by_row[stream.row] = stream
            self._live, self._looked_at = grown(self._live, self._rows.size), grown(self._looked_at, self._rows.size)
            return stream.assignment

    def remove(self, name: str) -> int:
        with self._lock:
            stream = self.named(name)
            del self._by_name[name], self._by_key[stream.assignment.key], self._by_row[stream.row]
            self._forget(stream)
            self._rows.give_back(stream.row)
            return stream.assignment.key

    def named(self, name: str) -> Stream:
        if not (stream := self._by_name.get(name)):
            raise NotFound(f"There is no stream named {name!r}.")
        return stream

    def describe(self, name: str | None = None) -> list[StreamInfo]:
        with self._lock:
            return [self._info(stream) for stream in (self._by_name.values() if name is None else [self.named(name)])]

    def apply(self, report: Report) -> None:
        with self._lock:
            for key, health in report.health.items():
                self._set_health(key, health)
            if looks := report.looks:
                rows = np.array([stream.row if (stream := self._by_key.get(key)) else -1 for key in looks.views])
                if (known := rows >= 0).any():
                    rows, seconds = rows[known], looks.seconds[known] + time.monotonic() - report.clock
                    self._board.observe(rows, looks.vectors[known], seconds)
                    self._live[rows], self._looked_at[rows] = True, seconds
            if doubts := {self._by_key[key].row: doubt for key, doubt in report.doubts.items() if key in self._by_key}:
                self._board.doubt(np.array(list(doubts)), np.array(list(doubts.values())))

    def lose(self, keys: list[int], cause: str) -> None:
        with self._lock:
            for key in keys:
                if stream := self._by_key.get(key):
                    self._set_health(key, replace(stream.health, state=State.RECONNECTING, error=cause))

    def rank(self, probes: Probes, limit: int | None) -> list[Result]:
        with self._lock:
            if not len(rows := np.flatnonzero(self._live)):
                return []
            scores, now = self._board.scores(probes, self._rows.size)[rows, 0], time.monotonic()
            return [
                Result(self._by_row[rows[at]].name, float(scores[at]), float(now - self._looked_at[rows[at]]))
                for at in np.argsort(-scores, kind="stable")[:limit]
            ]

    def _set_health(self, key: int, health: Health) -> None:
        if not (stream := self._by_key.get(key)):
            return
        if health.error and not stream.health.error:
            log.warning("Stream %r: %s", stream.name, health.error)
        elif health.state is State.LIVE and stream.health.error:
            log.info("Stream %r is back.", stream.name)
        stream.health = health
        if health.state is not State.LIVE:
            stream.was_live |= bool(self._live[stream.row])
            self._forget(stream)

    def _forget(self, stream: Stream) -> None:
        self._live[stream.row] = False
        self._board.forget(stream.row)

    def _info(self, stream: Stream) -> StreamInfo:
        source, state, age = stream.assignment.source, stream.health.state, None
        if self._live[stream.row]:
            age = float(time.monotonic() - self._looked_at[stream.row])
        elif state is State.LIVE:  # `live` promises a place in the results, and that takes a first look
            state = State.RECONNECTING if stream.was_live else State.CONNECTING
        return StreamInfo(stream.name, source.shown if source else None, state, stream.health.error, age)
