"""What alerts need to know of each view's newest look, beside its scores."""

from collections.abc import Callable

import numpy as np

from streamseek.analysers.observation import Observations
from streamseek.common.arrays import grown
from streamseek.looks.lighting import BLIND_SECONDS
from streamseek.streams.consumer import Consumer
from streamseek.streams.layout import View, rows_of

LAST_LOOK = np.dtype([("frame", np.int64), ("blind_until", np.float64)])


class LastLooks(Consumer):
    def __init__(self, on_look: Callable[[], None]) -> None:
        self._rows = np.zeros(0, LAST_LOOK)
        self._on_look = on_look

    def first(self, count: int) -> np.ndarray:
        """A copy of so many rows."""
        self._rows = grown(self._rows, count)
        return self._rows[:count].copy()

    def observe(self, observations: Observations, views: list[View]) -> None:
        rows = rows_of(views)
        self._rows = grown(self._rows, rows.max() + 1)
        self._rows["frame"][rows] = observations.frame
        blind_until = self._rows["blind_until"][rows]
        blind_until = np.where(blind_until, blind_until, observations.seconds + BLIND_SECONDS)
        self._rows["blind_until"][rows] = blind_until * observations.blind
        self._on_look()

    def forget(self, row: int) -> None:
        self._rows[row : row + 1] = 0
