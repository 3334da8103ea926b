"""The default memory: the mean of the current scene, which restarts when the vector jumps."""

from dataclasses import dataclass

import numpy as np

from streamseek.common.arrays import unit
from streamseek.search.memory.base import Memory, MemoryState, zeros

# Distances below are in units of `cut_distance`.
# How far from the mean a look may lie, by its step from the last: a floor, a slope and a square. So a picture that
# keeps moving may stray far, and one at rest restarts the mean soon. Higher is steadier, and notices an entry later.
ALLOWED_GAP = (0.01, 2.0, 80.0)
RESTART_STEEPNESS = 8  # higher forgets all or nothing
NOVELTY_RANGE = (0.01, 0.8)  # steps outside it weigh as its ends do
NOVELTY_POWER = 0.75  # at 0 every look weighs the same; at 1, as much as its step


@dataclass(frozen=True)
class SceneMean(Memory):
    """A look weighs as much as it differs from the one before, so a long pause does not drown the rest.

    The mean restarts at a cut, and also when the picture comes to rest somewhere else: that is how
    a fixed camera changes scene when someone walks in or out.
    """

    takes_parts = True

    seconds: float = 5.0  # longer is steadier, and slower to follow a gradual change
    cut_distance: float = 0.2  # one minus the cosine; a longer step restarts the mean

    def blank(self, count: int, width: int) -> MemoryState:
        return zeros(count, width, width, 1)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        mean, previous, weight = state
        step = self._distance(previous, features)
        gap = self._distance(unit(mean), features)
        floor, slope, square = ALLOWED_GAP
        jump = np.maximum(step, gap / (floor + slope * step + square * step**2))
        kept = np.exp(-elapsed_seconds / self.seconds) / (1 + np.minimum(jump, 10) ** RESTART_STEEPNESS)
        novelty = np.clip(step, *NOVELTY_RANGE) ** NOVELTY_POWER
        weight = weight * kept + novelty
        mean = mean + (features - mean) * (novelty / weight)
        return (mean, features, weight), unit(mean)

    def _distance(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return np.maximum(1 - np.vecdot(before, after), 0)[:, None] / self.cut_distance
