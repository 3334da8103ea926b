"""The default memory: the mean of the current scene, which restarts when the vector jumps."""

from dataclasses import dataclass

import numpy as np

from streamseek.arrays import unit
from streamseek.memory.base import Memory, State, zeros


@dataclass(frozen=True)
class SceneMean(Memory):
    """A look weighs as much as it differs from the one before, so a long pause does not drown the rest.

    The mean restarts at a cut, and also when the picture comes to rest somewhere else: that is how
    a fixed camera changes scene when someone walks in or out.
    """

    horizon_seconds: float = 5.0  # longer is steadier, and slower to follow a gradual change
    cut_distance: float = 0.2  # one minus the cosine; a longer step restarts the mean

    def blank(self, count: int, width: int) -> State:
        return zeros(count, width, width, 1)

    def step(self, state: State, features: np.ndarray, elapsed_seconds: np.ndarray) -> tuple[State, np.ndarray]:
        mean, previous, weight = state
        step, gap = self._distance(previous, features), self._distance(unit(mean), features)
        jump = np.maximum(step, gap / (0.01 + 2 * step + 80 * step**2))
        kept = np.exp(-elapsed_seconds / self.horizon_seconds) / (1 + np.minimum(jump, 10) ** 8)
        novelty = np.clip(step, 0.01, 0.8) ** 0.75
        weight = weight * kept + novelty
        mean = mean + (features - mean) * (novelty / weight)
        return (mean, features, weight), unit(mean)

    def _distance(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return np.maximum(1 - np.vecdot(before, after), 0)[:, None] / self.cut_distance
