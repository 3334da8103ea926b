"""The 2016 paper's pooling: mean or maximum, over all time or over a window."""

import math
from dataclasses import dataclass

import numpy as np

from streamseek.search.memory.base import STEP_SECONDS, Memory, MemoryState, or_one_step, zeros


class MeanOfAll(Memory):
    """Each look weighs as much as the time that it stands for."""

    def blank(self, count: int, width: int) -> MemoryState:
        return zeros(count, width, 1)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        mean, total = state
        weight = or_one_step(elapsed_seconds)
        mean = mean + (features - mean) * (weight / (total + weight))
        return (mean, total + weight), mean


class MaxOfAll(Memory):
    needs_non_negative = True

    def blank(self, count: int, width: int) -> MemoryState:
        return zeros(count, width)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        peak = np.maximum(state[0], features)
        return (peak,), peak


@dataclass(frozen=True)
class WindowMean(Memory):
    """Keeps the looks of the last `seconds` in slots; a new look replaces the oldest."""

    seconds: float = 5.0

    def blank(self, count: int, width: int) -> MemoryState:
        slots = math.ceil(self.seconds / STEP_SECONDS) + 2
        return zeros(count, (slots, width), slots, slots)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        looks, seconds_left, weights = (part.copy() for part in state)
        seconds_left = np.maximum(seconds_left - elapsed_seconds, 0)
        slot = np.arange(len(looks)), seconds_left.argmin(axis=1)
        looks[slot] = features
        seconds_left[slot] = self.seconds
        weights[slot] = np.clip(or_one_step(elapsed_seconds[:, 0]), 1e-3, self.seconds)
        return (looks, seconds_left, weights), self._pool(looks, weights * (seconds_left > 1e-4))

    def _pool(self, looks: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (weights[:, None] @ looks)[:, 0] / weights.sum(axis=1, keepdims=True)


class WindowMax(WindowMean):
    needs_non_negative = True

    def _pool(self, looks: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return looks.max(axis=1, where=weights[..., None] > 0, initial=0)
