"""Writes history: the look at which a view's scene changes, and not every look."""

import contextlib
import threading
import time
from dataclasses import dataclass

import numpy as np

from streamseek.arrays import unit
from streamseek.engine.supervisor import Supervisor
from streamseek.engine.table import Sightings, Table
from streamseek.errors import Unavailable
from streamseek.history.changes import SceneChanges
from streamseek.history.search import LONGEST_MOMENT_SECONDS
from streamseek.store.clock import Clock
from streamseek.store.moments import Draft, MomentStore, packed
from streamseek.worker.interface import LookId

PICTURE_SIDE = 320
REFRESH_SECONDS = 10.0  # how stale the stored end of a moment still going on may get
MOST_UNSAVED = 20_000


@dataclass
class Current:
    key: int
    draft: Draft
    started: float


class Recorder:
    def __init__(
        self, store: MomentStore, clock: Clock, table: Table, supervisor: Supervisor, cut_distance: float
    ) -> None:
        self._store, self._clock, self._table, self._supervisor = store, clock, table, supervisor
        self._changes = SceneChanges(cut_distance)
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._current: dict[int, Current] = {}  # by row
        self._unsaved: dict[int, Draft] = {}
        self._wanting_pictures: dict[LookId, Draft] = {}
        self._refreshed_at = 0.0

    def observe(self, seen: Sightings) -> None:
        rows, vectors = np.array([view.row for view in seen.views]), unit(seen.remembered)
        alike = self._changes.alike(rows, vectors, seen.looks.things).tolist()
        date_offset, changed = self._clock.date_of(0), []
        with self._lock:
            for at, (view, seconds) in enumerate(zip(seen.views, seen.seconds.tolist())):
                current = self._current.get(view.row)
                if (
                    current
                    and current.key == view.key
                    and alike[at]
                    and seconds - current.started < LONGEST_MOMENT_SECONDS - 30
                ):
                    continue
                if len(self._unsaved) >= MOST_UNSAVED:
                    continue
                if current and current.key == view.key:
                    self._extend(current, seconds)
                date = round(date_offset + seconds, 3)
                draft = Draft(view.stream.spec.name, view.zone or "", date, date, b"")
                self._current[view.row] = Current(view.key, draft, seconds)
                changed.append((at, draft))
                self._unsaved[id(draft)] = self._wanting_pictures[view.key, float(seen.looks.seconds[at])] = draft
            new = [at for at, _ in changed]
            self._changes.keep(rows[new], vectors[new], seen.looks.things[new])
            for (_, draft), code in zip(changed, packed(seen.looks.vectors[new])):
                draft.vector = code.tobytes()

    def save(self, refresh: bool = False) -> None:
        """With `refresh`, moments still going on are brought up to now as well."""
        with self._saving:
            snapshot, now = self._table.snapshot(), time.monotonic()
            refresh |= now - self._refreshed_at > REFRESH_SECONDS
            self._refreshed_at = now if refresh else self._refreshed_at
            live_keys = np.where(snapshot.rows["live"], snapshot.layout.keys, -1).tolist()
            with self._lock:
                for row, current in list(self._current.items()):
                    gone = row < len(live_keys) and live_keys[row] != current.key and current.started < now - 1
                    if gone or refresh:
                        self._extend(self._current.pop(row) if gone else current, now)
                drafts, wanting, self._unsaved, self._wanting_pictures = self._unsaved, self._wanting_pictures, {}, {}
            with contextlib.suppress(Unavailable):
                for look, picture in (
                    self._supervisor.worker.look_pictures(list(wanting), PICTURE_SIDE).items() if wanting else ()
                ):
                    wanting[look].picture = picture
            try:
                if drafts:
                    self._store.save(list(drafts.values()))
            except Unavailable:
                with self._lock:
                    self._unsaved = drafts | self._unsaved
                raise

    def _extend(self, current: Current, seconds: float) -> None:
        """By the monotonic clock, so that a length is right even if the date jumps."""
        current.draft.ended_at = round(
            current.draft.started_at + min(seconds - current.started, LONGEST_MOMENT_SECONDS), 3
        )
        self._unsaved[id(current.draft)] = current.draft
