"""What alerts need to know of each view's newest look, beside its scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from streamseek.analysers.observation import Observations
from streamseek.common.arrays import grown
from streamseek.looks.lighting import BLIND_SECONDS
from streamseek.streams.consumer import Consumer
from streamseek.streams.layout import View, rows_of

LAST_LOOK = np.dtype([("frame", np.int64), ("encoded_frame", np.int64), ("blind_until", np.float64)])


class LastLook(NamedTuple):
    view: View
    frame: int
    seconds: float
    vector: np.ndarray
    parts: np.ndarray


class LastLooks(Consumer):
    """Read it under the registry's lock."""

    def __init__(self) -> None:
        self.on_look: list[Callable[[], None]] = []
        self.by_row: dict[int, LastLook] = {}  # of the views that are live
        self._rows = np.zeros(0, LAST_LOOK)

    def first(self, count: int) -> np.ndarray:
        """A copy of so many rows."""
        self._rows = grown(self._rows, count)
        return self._rows[:count].copy()

    def observe(self, observations: Observations, views: list[View]) -> None:
        rows = rows_of(views)
        self._rows = grown(self._rows, rows.max() + 1)
        self._rows["frame"][rows] = observations.frame
        is_encoded = ~observations.reused
        self._rows["encoded_frame"][rows[is_encoded]] = observations.frame[is_encoded]
        blind_until = self._rows["blind_until"][rows]
        blind_until = np.where(blind_until, blind_until, observations.seconds + BLIND_SECONDS)
        self._rows["blind_until"][rows] = blind_until * observations.blind
        times = observations.frame.tolist(), observations.seconds.tolist()
        self.by_row.update(zip(rows.tolist(), map(LastLook, views, *times, observations.vector, observations.parts)))
        for notify in self.on_look:
            notify()

    def interrupt(self, row: int) -> None:
        self.by_row.pop(row, None)

    def forget(self, row: int) -> None:
        self.interrupt(row)
        self._rows[row : row + 1] = 0
