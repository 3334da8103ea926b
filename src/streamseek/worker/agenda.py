"""A worker's views as the look policy's rows: which to look at next, and what is still to be reported."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamseek.arrays import RowPool
from streamseek.looks.policy import LookPolicy
from streamseek.worker.feed import Feed, Glimpse


@dataclass
class View:
    key: int
    row: int
    feed: Feed
    glimpse: Glimpse  # the one that the policy saw last
    doubt: float = 0.0  # as last reported


class Job(NamedTuple):
    view: View
    glimpse: Glimpse
    glance: bool


class Agenda:
    """Has no lock of its own."""

    def __init__(self, can_glance: bool) -> None:
        self.policy = LookPolicy(can_glance)
        self.views: dict[int, View] = {}
        self._by_row: dict[int, View] = {}
        self._rows = RowPool()
        self._begun_at: dict[int, float] = {}  # by row, for the looks in progress
        self._unreported: dict[int, tuple[np.ndarray, float, bool]] = {}

    def observe(self, glimpses: Iterable[tuple[Feed, Glimpse]]) -> bool:
        """At most one of each feed. True if any of their views is in doubt."""
        views = [
            self._view(key, feed, glimpse)
            for feed, glimpse in glimpses
            for key in feed.assignment.views & glimpse.sketches.keys()
        ]
        if not views:
            return False
        rows, sketches = np.array([view.row for view in views]), np.stack([v.glimpse.sketches[v.key] for v in views])
        self.policy.observe(rows, sketches, np.array([view.glimpse.seconds for view in views]))
        return bool(self.policy.doubts[rows].any())

    def drop(self, keys: Iterable[int]) -> None:
        for view in [self.views.pop(key) for key in keys if key in self.views]:
            del self._by_row[view.row]
            self._unreported.pop(view.key, None)
            self.policy.forget(view.row)
            if view.row not in self._begun_at:
                self._rows.give_back(view.row)

    def begin(self, most: int, now: float) -> list[Job]:
        jobs: list[Job] = []
        while len(jobs) < most and (choice := self.policy.choose(now)):
            view, self._begun_at[choice.row] = self._by_row[choice.row], now
            jobs.append(Job(view, view.glimpse, choice.glance))
        return jobs

    def finish(self, job: Job, vector: np.ndarray, now: float, cost_seconds: float) -> None:
        view = job.view
        del self._begun_at[view.row]
        self.policy.finish(view.row, vector, now, cost_seconds)
        if self.views.get(view.key) is view:
            self._unreported[view.key] = vector, job.glimpse.seconds, view.key in job.glimpse.blind_views
        else:
            self._rows.give_back(view.row)

    def spared(self, now: float) -> set[int]:
        sparing = self.policy.sparing(now).tolist()
        return {key for key, view in self.views.items() if sparing[view.row]}

    def longest_wait(self, now: float) -> float:
        return now - min(self._begun_at.values(), default=now)

    def take_looks(self) -> dict[int, tuple[np.ndarray, float, bool]]:
        """Each view's newest vector, its time and whether it was blind, since the last call."""
        looks, self._unreported = self._unreported, {}
        return looks

    def take_doubts(self) -> dict[int, float]:
        """Those that changed since the last call."""
        doubts, changed = self.policy.doubts.tolist(), {}
        for view in self.views.values():
            if (doubt := doubts[view.row]) != view.doubt:
                changed[view.key] = view.doubt = doubt
        return changed

    def _view(self, key: int, feed: Feed, glimpse: Glimpse) -> View:
        if not (view := self.views.get(key)):
            view = View(key, self._rows.take(), feed, glimpse)
            self.views[key] = self._by_row[view.row] = view
        view.glimpse = glimpse
        return view
