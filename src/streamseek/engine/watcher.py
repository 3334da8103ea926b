"""Checks every watch against every stream, in one batch, whenever anything has changed."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from streamseek.engine.alert_log import BETTER_BY, AlertLog, Case
from streamseek.engine.alert_media import Window
from streamseek.engine.chore import Chore
from streamseek.engine.layout import Layout, Selection
from streamseek.engine.presence import Presence
from streamseek.engine.table import Snapshot, Table
from streamseek.queries.probes import Probe, Probes
from streamseek.retrieval.board import UNSEEN
from streamseek.retrieval.triggers import UNKNOWN_SECONDS, Rules, Triggers
from streamseek.retrieval.views import best_of_views
from streamseek.specs import WatchRule, WatchSpec
from streamseek.store.sightings import SightingStore

SOONEST_SECONDS, LATEST_SECONDS = 0.05, 0.25
MOST_OF_A_CORE = 0.15
LEAD_IN_SECONDS = 1.5  # what has been undecided for this long has its start kept for a clip
BY_THE_CLOCK = ("offline", "black", "frozen")


@dataclass(frozen=True, eq=False)
class Watch:
    spec: WatchSpec
    selection: Selection
    probe: Probe | None
    query_digest: str = ""

    def continues(self, other: "Watch") -> bool:
        """An edit to the sensitivity or the receivers leaves open alerts open."""
        return (self.spec.name, self.spec.kind, self.probe) == (other.spec.name, other.spec.kind, other.probe)


def rules_of(specs: list[WatchRule]) -> Rules:
    return Rules(
        sensitivity=np.array([spec.sensitivity for spec in specs]),
        min_seconds=np.array([spec.needed_seconds for spec in specs]),
        cooldown_seconds=np.array([spec.cooldown_seconds for spec in specs]),
        on_absence=np.array([spec.kind == "disappears" for spec in specs], bool),
    )


class Watcher:
    def __init__(self, table: Table, log: AlertLog, sightings: SightingStore) -> None:
        self.watches: tuple[Watch, ...] = ()  # replaced whole, from any thread
        self.chore = Chore("watcher", self._check_and_rest, LATEST_SECONDS)
        self._table, self._log, self._triggers = table, log, Triggers()
        self._columns: tuple[Watch, ...] = ()
        self._layout: Layout | None = None
        self._open: dict[tuple[int, int], Case] = {}  # by row and column
        self._lead_ins: dict[tuple[int, int], Window] = {}
        self._presence = Presence(sightings)
        self._leftovers: list[Case] = []
        self._left_at = 0.0

    def take_over(self, watches: Mapping[str, WatchSpec]) -> None:
        """To the alerts that the last run left open, a restart is an outage like any other."""
        cases, self._left_at = self._log.leftovers()
        for case in cases:
            watch = watches.get(case.alert.watch)
            if watch and watch.kind == case.alert.kind and len(self._table):  # a list may yet bring its stream
                self._leftovers.append(case)
            else:
                self._log.end(case, self._left_at)

    def _check_and_rest(self) -> None:
        started = time.thread_time()
        self._check()
        time.sleep(max(SOONEST_SECONDS, (time.thread_time() - started) / MOST_OF_A_CORE))

    def _check(self) -> None:
        if self.watches is not self._columns:
            self._adopt_watches(self.watches)
        while self._leftovers and self._left_at < time.monotonic() - UNKNOWN_SECONDS:
            self._log.end(self._leftovers.pop(), self._left_at)
        if not self._columns:
            return
        snapshot, now = self._table.snapshot(self._probes), time.monotonic()
        if snapshot.layout is not self._layout:
            self._adopt_layout(snapshot.layout)
        if self._leftovers:
            self._resume(snapshot.layout)
        scores, sources = best_of_views(self._view_scores(snapshot), snapshot.layout.owners)
        looked_at = np.where(self._by_the_clock, now, snapshot.rows["looked_at"][sources])
        allowed = np.array([watch.spec.allows(time.time()) if watch.spec.hours else True for watch in self._columns])
        started, ended = self._triggers.step(self._rules, scores, looked_at, allowed, now, self._blind(snapshot, now))
        self._presence.record(self._triggers, snapshot.layout)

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
            stamp, lead_in = snapshot.rows["stamp"][source], self._lead_ins.get((row, column))
            self._open[row, column] = self._log.start(spec, view, since, score, stamp, lead_in)
        self._keep_lead_ins(self._triggers.undecided(now - LEAD_IN_SECONDS) & allowed, snapshot.layout)

    def _blind(self, snapshot: Snapshot, now: float) -> np.ndarray | None:
        """For each stream and watch with a query, whether any view that it looks through cannot see.

        A view that still waits for its first look counts, since the stream's other views cannot speak for it.
        """
        rows, owners = snapshot.rows, snapshot.layout.owners
        has_live_view = np.bincount(owners, rows["live"], len(owners))[owners] > 0
        if not (views := (rows["blind_until"] > now) | (has_live_view & ~rows["live"])).any():
            return None
        pairs = (views[:, None] & ~self._left_out & self._has_query).astype(np.float32)
        return best_of_views(pairs, snapshot.layout.owners)[0] > 0

    def _keep_lead_ins(self, undecided: np.ndarray, layout: Layout) -> None:
        self._lead_ins = {
            (row, column): self._lead_ins.get((row, column))
            or self._log.media.lead_in(layout.views[row], self._triggers.span(row, column)[0])
            for row, column in (np.argwhere(undecided).tolist() if undecided.any() else ())
        }

    def _resume(self, layout: Layout) -> None:
        columns = {watch.spec.name: column for column, watch in enumerate(self._columns)}
        for case in list(self._leftovers):
            if case.alert.watch in columns and case.alert.stream in layout.rows:
                pair = layout.rows[case.alert.stream], columns[case.alert.watch]
                self._triggers.resume(*pair, case.since, self._left_at)
                self._end([pair])
                self._open[pair] = case
                self._leftovers.remove(case)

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
        self._lead_ins = {(row, moved[old]): own for (row, old), own in self._lead_ins.items() if old in moved}
        self._triggers.rearrange(order)
        probes = list(dict.fromkeys(watch.probe for watch in watches if watch.probe))
        signals = {signal: at for at, signal in enumerate(["unusual", "black", "frozen", "offline", *probes])}
        self._signal_of_column = np.array([signals[watch.probe or watch.spec.kind] for watch in watches], int)
        self._by_the_clock = np.array([watch.spec.kind in BY_THE_CLOCK for watch in watches], bool)
        self._has_query = np.array([watch.spec.has_query for watch in watches], bool)
        self._probes, self._rules = Probes(probes) if probes else None, rules_of([watch.spec for watch in watches])
        self._columns = watches
        if self._layout and watches:
            self._adopt_layout(self._layout)
        elif self._layout:
            self._presence.adopt(self._triggers, {}, self._layout)

    def _adopt_layout(self, layout: Layout) -> None:
        before = self._layout.keys if self._layout else layout.keys[:0]
        replaced = set(np.flatnonzero(before != layout.keys[: len(before)]).tolist())
        self._left_out = ~np.column_stack([layout.mask(watch.selection) for watch in self._columns])
        covered, _ = best_of_views(1.0 - self._left_out, layout.owners)
        self._end([pair for pair in self._open if pair[0] in replaced or not covered[pair]])
        for row in replaced:
            self._triggers.forget(row)
        self._layout = layout
        missing = {
            at: (w.spec.name, w.query_digest) for at, w in enumerate(self._columns) if w.spec.kind == "disappears"
        }
        self._presence.adopt(self._triggers, missing, layout)

    def _end(self, pairs: list[tuple[int, int]]) -> None:
        for pair in pairs:
            if case := self._open.pop(pair, None):
                self._log.end(case, self._triggers.span(*pair)[1])
