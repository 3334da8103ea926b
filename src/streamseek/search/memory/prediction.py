"""On-the-fly future supervision (2017, end of section 3.1): learn each stream while it plays.

An LSTM's state from Δt ago predicts the present look. The recurrent weights are fixed and shared.
Each stream trains its own output layer, one gradient step a look, so this needs no PyTorch and
little memory. All of it runs on a random projection, which keeps cosines nearly as they are.
"""

import functools
from dataclasses import dataclass

import numpy as np

from streamseek.common.arrays import unit
from streamseek.search.memory.base import Memory, MemoryState, or_one_step, zeros
from streamseek.search.memory.future import lstm_cell

PROJECTED = 64  # coordinates. More measure the error more exactly, and take more memory for each stream
UNITS = 15  # of the LSTM. More can learn longer patterns, and take more memory
LEARNING_SECONDS = 120.0  # how long something new takes to become usual


@dataclass(frozen=True)
class PredictionError(Memory):
    """Outputs one column: how far each look is from what was predicted (equation 5)."""

    gap_seconds: float = 2.0  # Δt; the state used is between one and two gaps old

    def blank(self, count: int, width: int) -> MemoryState:
        return zeros(count, UNITS, UNITS, UNITS, UNITS, (UNITS + 1, PROJECTED), 1, 1)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        hidden, cell, older, newer, readout, newer_age, age = state
        projection, weights = _fixed_weights(features.shape[1])
        look = unit(features @ projection)
        seconds = or_one_step(elapsed_seconds)
        is_ripe = newer_age + seconds >= self.gap_seconds
        older = np.where(is_ripe, newer, older)

        inputs = np.concatenate([older, np.ones_like(age)], axis=1)
        predicted = (inputs[:, None] @ readout)[:, 0]
        error = np.maximum(1 - np.vecdot(unit(predicted), look)[:, None], 0) * (age > 0)
        correction = learning_rate(seconds, age) * (look - predicted) / np.vecdot(inputs, inputs)[:, None]
        readout = readout + inputs[..., None] * correction[:, None]

        hidden, cell = lstm_cell(np, weights, look, hidden, cell)
        newer = np.where(is_ripe, hidden, newer)
        newer_age = np.where(is_ripe, 0, newer_age + seconds)
        return (hidden, cell, older, newer, readout, newer_age, age + seconds), error


def learning_rate(seconds: np.ndarray, age_seconds: np.ndarray) -> np.ndarray:
    """That of a plain mean while a stream is new, and then of a fading one."""
    return np.minimum(seconds / np.minimum(age_seconds + seconds, LEARNING_SECONDS), 1)


@functools.cache
def _fixed_weights(width: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    def normal(*shape: int) -> np.ndarray:
        return np.random.default_rng(shape).standard_normal(shape, np.float32)

    recurrent = normal(UNITS, 4 * UNITS) / np.float32(2 * UNITS**0.5)
    return normal(width, PROJECTED), {
        "input": normal(PROJECTED, 4 * UNITS),
        "recurrent": recurrent,
        "bias": 0 * recurrent[0],
    }
