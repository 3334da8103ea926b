"""Live answers: a ranking now, and following the best stream over time."""

import time
from dataclasses import dataclass

import numpy as np

from streamseek.engine.layout import Selection
from streamseek.engine.questions import Question
from streamseek.engine.table import Snapshot, Table
from streamseek.queries.probes import MATCH, Probes
from streamseek.retrieval.board import UNSEEN
from streamseek.retrieval.following import NOTHING, follow
from streamseek.retrieval.views import best_of_views


@dataclass(frozen=True)
class Result:
    stream: str
    score: float
    match: bool
    age_seconds: float
    zone: str | None  # where the score comes from, if not from the whole frame


class Results(list[Result]):
    """Best first."""

    unknown_words: tuple[str, ...] = ()  # left out of the query, in a space that has a fixed vocabulary
    partial: bool = False  # some streams are missing because their worker is down


@dataclass(frozen=True)
class Switch:
    stream: str | None  # None when no stream shows the query
    score: float | None
    zone: str | None


def rank(snapshot: Snapshot, view_scores: np.ndarray, selection: Selection, limit: int | None) -> Results:
    scores, sources = _by_stream(snapshot, view_scores, selection)
    live = np.flatnonzero(scores >= 0)
    rows = live[np.argsort(-scores[live], kind="stable")[:limit]]
    views = [snapshot.layout.views[row] for row in sources[rows].tolist()]
    ages = (time.monotonic() - snapshot.rows["looked_at"][sources[rows]]).round(3).tolist()
    return Results(
        Result(view.stream.spec.name, score, score >= MATCH, age, view.zone)
        for view, score, age in zip(views, scores[rows].tolist(), ages)
    )


class Follower:
    """One viewer's place. It holds no thread and no queue, so a viewer that stalls costs nothing."""

    def __init__(self, table: Table, question: Question) -> None:
        self._table, self._probes, self._selection = table, Probes([question.probe]), question.selection
        self._version: int | None = None
        self._shown: str | None = None

    @property
    def is_stale(self) -> bool:
        return self._version != self._table.version

    def poll(self) -> Switch | None:
        """The first call always gives a switch; later ones only when the stream to show has changed."""
        first, self._version = self._version is None, self._table.version
        snapshot = self._table.snapshot(self._probes)
        scores, sources = _by_stream(snapshot, snapshot.scores[:, 0], self._selection)
        row = int(follow(np.array([snapshot.layout.rows.get(self._shown or "", NOTHING)]), scores[:, None])[0])
        switch = Switch(None, None, None)
        if row != NOTHING:
            view = snapshot.layout.views[int(sources[row])]
            switch = Switch(view.stream.spec.name, float(scores[row]), view.zone)
        changed, self._shown = switch.stream != self._shown, switch.stream
        return switch if first or changed else None


def _by_stream(snapshot: Snapshot, view_scores: np.ndarray, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
    chosen = np.where(snapshot.layout.mask(selection) & snapshot.rows["live"], view_scores, np.float32(UNSEEN))
    scores, sources = best_of_views(chosen[:, None], snapshot.layout.owners)
    return scores[:, 0], sources[:, 0]
