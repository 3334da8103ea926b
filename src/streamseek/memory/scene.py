"""The default memory: the mean of the current scene, which restarts when the vector jumps."""

from dataclasses import dataclass

import numpy as np

from streamseek.arrays import unit
from streamseek.memory.base import Memory, State

HABIT_SECONDS = 6.0
JUMP_OVER_HABIT = 3.0


@dataclass(frozen=True)
class SceneMean(Memory):
    """A look weighs as much as it differs from the one before, so a long pause does not drown the rest.

    A jump is judged against the stream's own habit: a fixed camera restarts when someone walks in,
    where hand-held video needs a real cut.
    """

    horizon_seconds: float = 8.0  # longer is steadier, and slower to follow a gradual change
    cut_distance: float = 0.2  # one minus the cosine; a step this long always restarts the mean

    def blank(self, count: int, width: int) -> State:
        return tuple(np.zeros((count, size), np.float32) for size in (width, width, 1, 1))

    def step(self, state: State, features: np.ndarray, elapsed_seconds: np.ndarray) -> tuple[State, np.ndarray]:
        mean, previous, weight, habit = state
        habit = np.where(np.isinf(elapsed_seconds), np.float32(0.25), habit)
        step = np.maximum(1 - np.vecdot(previous, features), 0)[:, None] / self.cut_distance
        jump = np.minimum(0.1 + JUMP_OVER_HABIT * habit, 1)
        kept = np.exp(-elapsed_seconds / self.horizon_seconds) / (1 + np.minimum(step / jump, 10) ** 12)
        habit = habit - np.expm1(-elapsed_seconds / HABIT_SECONDS) * (np.minimum(step, jump) - habit)
        novelty = np.clip(step, 0.01, 0.5) ** 0.75
        weight = weight * kept + novelty
        mean = mean + (features - mean) * (novelty / weight)
        return (mean, features, weight, np.minimum(habit, 1)), unit(mean)
