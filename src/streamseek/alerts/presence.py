"""What `disappears` watches have seen, by name, so that it outlasts a restart or an edit of the stream."""

from collections.abc import Collection

import numpy as np

from streamseek.alerts.sightings import Sighting, SightingStore
from streamseek.alerts.triggers import Triggers
from streamseek.streams.layout import Layout


class Presence:
    """Carries the triggers' `armed` flags to the store and back."""

    def __init__(self, store: SightingStore) -> None:
        self._store = store
        self._watches: dict[int, tuple[str, str]] = {}  # each one's name and query digest, by column
        self._streams: Collection[str] = ()
        self._armed = np.zeros((0, 0), bool)  # as last recorded

    def adopt(self, triggers: Triggers, watches: dict[int, tuple[str, str]], layout: Layout) -> None:
        """After the watches or streams have changed. One that is missing from the start may still come."""
        gone_watches = set(self._watches.values()) - set(watches.values())
        gone_streams = {name for name in self._streams if name not in layout.rows}
        kept = (
            each for each in self._store.current if each[:2] not in gone_watches and each.stream not in gone_streams
        )
        self._store.current = frozenset(kept)
        self._watches = watches
        self._streams = layout.rows
        self._armed = np.zeros((0, 0), bool)
        columns = {watch: column for column, watch in watches.items()}
        for watch, query_digest, stream in self._store.current:
            if (watch, query_digest) in columns and stream in layout.rows:
                triggers.arm(layout.rows[stream], columns[watch, query_digest])

    def record(self, triggers: Triggers, layout: Layout) -> None:
        if not self._watches or np.array_equal(armed := triggers.armed()[:, list(self._watches)], self._armed):
            return
        self._armed = armed
        watches = list(self._watches.values())
        seen = {Sighting(*watches[at], layout.views[row].stream.spec.name) for row, at in np.argwhere(armed).tolist()}
        pairs = {(each.watch, each.stream) for each in seen}
        self._store.current = frozenset(seen).union(
            each for each in self._store.current if (each.watch, each.stream) not in pairs
        )
