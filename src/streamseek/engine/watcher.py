"""Checks every watch against every stream, in one batch, whenever anything has changed."""

import time
from dataclasses import dataclass

import numpy as np

from streamseek.engine.alert_log import BETTER_BY, AlertLog, Case
from streamseek.engine.chore import Chore
from streamseek.engine.layout import Layout, Selection
from streamseek.engine.table import Snapshot, Table
from streamseek.queries.probes import Probe, Probes
from streamseek.retrieval.board import UNSEEN
from streamseek.retrieval.triggers import Rules, Triggers
from streamseek.retrieval.views import best_of_views
from streamseek.specs import WatchRule, WatchSpec

SOONEST_SECONDS, LATEST_SECONDS = 0.05, 0.25
MOST_OF_A_CORE = 0.15
BY_THE_CLOCK = ("offline", "black", "frozen")


@dataclass(frozen=True, eq=False)
class Watch:
    spec: WatchSpec
    selection: Selection
    probe: Probe | None

    def continues(self, other: "Watch") -> bool:
        """An edit to the sensitivity or the receivers leaves open alerts open."""
        return (self.spec.name, self.spec.kind, self.probe) == (other.spec.name, other.spec.kind, other.probe)


def rules_of(specs: list[WatchRule]) -> Rules:
    numbers = np.array([(spec.sensitivity, spec.needed_seconds, spec.cooldown_seconds) for spec in specs]).reshape(
        -1, 3
    )
    return Rules(*numbers.T, on_absence=np.array([spec.kind == "disappears" for spec in specs], bool))  # type: ignore[misc]


class Watcher:
    def __init__(self, table: Table, log: AlertLog) -> None:
        self.watches: tuple[Watch, ...] = ()  # replaced whole, from any thread
        self.chore = Chore("watcher", self._check_and_rest, LATEST_SECONDS)
        self._table, self._log, self._triggers = table, log, Triggers()
        self._columns: tuple[Watch, ...] = ()
        self._layout: Layout | None = None
        self._open: dict[tuple[int, int], Case] = {}  # by row and column

    def end_all(self) -> None:
        self._end([*self._open])

    def _check_and_rest(self) -> None:
        started = time.thread_time()
        self._check()
        time.sleep(max(SOONEST_SECONDS, (time.thread_time() - started) / MOST_OF_A_CORE))

    def _check(self) -> None:
        if self.watches is not self._columns:
            self._adopt_watches(self.watches)
        if not self._columns:
            return
        snapshot, now = self._table.snapshot(self._probes), time.monotonic()
        if snapshot.layout is not self._layout:
            self._adopt_layout(snapshot.layout)
        scores, sources = best_of_views(self._view_scores(snapshot), snapshot.layout.owners)
        looked_at = np.where(self._by_the_clock, now, snapshot.rows["looked_at"][sources])
        allowed = np.array([watch.spec.allows(time.time()) if watch.spec.hours else True for watch in self._columns])
        started, ended = self._triggers.step(self._rules, scores, looked_at, allowed, now)

        self._end([(row, column) for row, column in np.argwhere(ended).tolist()] if ended.any() else [])
        for pair, case in self._open.items():
            if scores[pair] > case.alert.score + BETTER_BY and not self._rules.on_absence[pair[1]]:
                source = sources[pair]
                self._log.improve(
                    case, snapshot.layout.views[source], float(scores[pair]), snapshot.rows["stamp"][source]
                )
        for row, column in np.argwhere(started).tolist() if started.any() else ():
            spec, source, score = self._columns[column].spec, sources[row, column], float(scores[row, column])
            since, view = self._triggers.span(row, column)[0], snapshot.layout.views[source]
            score = 1 - score if spec.kind == "disappears" else score
            self._open[row, column] = self._log.start(spec, view, since, score, snapshot.rows["stamp"][source])

    def _view_scores(self, snapshot: Snapshot) -> np.ndarray:
        rows, whole_frame = snapshot.rows, snapshot.layout.owners == np.arange(len(snapshot.rows))
        others = [np.where(rows["live"], rows[name], UNSEEN) for name in ("surprise", "black", "frozen")]
        signals = np.column_stack([*others, np.where(whole_frame, ~rows["live"], UNSEEN)]).astype(np.float32)
        scores = np.concatenate([signals, snapshot.scores], axis=1).take(self._signal_of_column, axis=1)
        np.copyto(scores, UNSEEN, where=self._left_out)
        return scores

    def _adopt_watches(self, watches: tuple[Watch, ...]) -> None:
        before = {watch.spec.name: (column, watch) for column, watch in enumerate(self._columns)}
        olds = [before.get(watch.spec.name) for watch in watches]
        order = [old[0] if old and watch.continues(old[1]) else None for watch, old in zip(watches, olds)]
        moved = {old: new for new, old in enumerate(order) if old is not None}
        self._end([pair for pair in self._open if pair[1] not in moved])
        self._open = {(row, moved[column]): case for (row, column), case in self._open.items()}
        self._triggers.rearrange(order)
        probes = list(dict.fromkeys(watch.probe for watch in watches if watch.probe))
        signals = {signal: at for at, signal in enumerate(["unusual", "black", "frozen", "offline", *probes])}
        self._signal_of_column = np.array([signals[watch.probe or watch.spec.kind] for watch in watches], int)
        self._by_the_clock = np.array([watch.spec.kind in BY_THE_CLOCK for watch in watches], bool)
        self._probes, self._rules = Probes(probes) if probes else None, rules_of([watch.spec for watch in watches])
        self._columns = watches
        if self._layout and watches:
            self._adopt_layout(self._layout)

    def _adopt_layout(self, layout: Layout) -> None:
        before = self._layout.keys if self._layout else layout.keys[:0]
        replaced = set(np.flatnonzero(before != layout.keys[: len(before)]).tolist())
        self._left_out = ~np.column_stack([layout.mask(watch.selection) for watch in self._columns])
        covered, _ = best_of_views(1.0 - self._left_out, layout.owners)
        self._end([pair for pair in self._open if pair[0] in replaced or not covered[pair]])
        for row in replaced:
            self._triggers.forget(row)
        self._layout = layout

    def _end(self, pairs: list[tuple[int, int]]) -> None:
        for pair in pairs:
            if case := self._open.pop(pair, None):
                self._log.end(case, self._triggers.span(*pair)[1])
