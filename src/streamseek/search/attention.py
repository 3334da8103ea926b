"""Which streams somebody is asking about, so that a busy worker can look at those first."""

import time
from collections.abc import Callable, Iterable

import numpy as np

from streamseek.common.periodic import PeriodicTask
from streamseek.streams.layout import Layout, Selection
from streamseek.streams.registry import Registry
from streamseek.worker.supervisor import Supervisor

OPEN_SECONDS = 60.0  # for which a search counts after it was last asked
TELL_SECONDS = 1.0
MOST_SELECTIONS = 1000  # with more that are open, the oldest are forgotten


class Attention:
    def __init__(self, registry: Registry, supervisor: Supervisor) -> None:
        self.standing: Callable[[], Iterable[Selection]] = tuple  # those of the watches
        self.task = PeriodicTask("attention", self._tell_worker, TELL_SECONDS)
        self._registry = registry
        self._supervisor = supervisor
        self._asked_at: dict[Selection, float] = {}  # oldest first
        self._told: frozenset[int] = frozenset()

    def note(self, selection: Selection) -> None:
        """A search or a follower has asked about these."""
        with self._registry.lock:
            self._asked_at.pop(selection, None)
            self._asked_at[selection] = time.monotonic()
            if len(self._asked_at) > MOST_SELECTIONS:
                del self._asked_at[next(iter(self._asked_at))]

    def close(self) -> None:
        self.task.stop()

    def _tell_worker(self) -> None:
        """Again and again, since a worker may be new."""
        oldest = time.monotonic() - OPEN_SECONDS
        with self._registry.lock:
            self._asked_at = {selection: at for selection, at in self._asked_at.items() if at > oldest}
            selections = [*self._asked_at]
            layout = self._registry.snapshot().layout
        unasked = unasked_views(layout, {*selections, *self.standing()})
        if unasked or self._told:
            self._supervisor.worker.put_last(unasked)
            self._told = unasked


def unasked_views(layout: Layout, selections: Iterable[Selection]) -> frozenset[int]:
    """The keys of the views whose streams are in none of these. With no stream asked about, all are equal."""
    is_selected = np.zeros(len(layout.keys), bool)
    for selection in selections:
        is_selected |= layout.mask(selection)
    is_asked = np.isin(layout.owners, layout.owners[is_selected])
    return frozenset(layout.keys[~is_asked & (layout.keys >= 0)].tolist() if is_asked.any() else ())
