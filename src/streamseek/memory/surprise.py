"""On-the-fly future supervision (2017, end of section 3.1): learn each stream while it plays.

An LSTM's state from Δt ago predicts the present look. The recurrent weights are fixed and shared.
Each stream trains its own output layer, one gradient step a look, so this needs no PyTorch and
little memory. All of it runs on a random projection, which keeps cosines nearly as they are.
"""

import functools
from dataclasses import dataclass

import numpy as np

from streamseek.arrays import unit
from streamseek.memory.base import Memory, State, or_one_step, zeros
from streamseek.memory.future import lstm_cell

PROJECTED, UNITS = 64, 15
WARM_UP_SECONDS = 15.0
UNUSUAL_RATIO = 2.5


@dataclass(frozen=True)
class Surprise(Memory):
    """Outputs two columns: the prediction error (equation 5), and a score from 0 to 1.

    The score compares the error with the stream's usual one, so a channel full of cuts is not
    always unusual. It is 0 while the stream is too new to judge.
    """

    noise: float = 0.015  # an error that is never remarkable
    gap_seconds: float = 2.0  # Δt; the state used is between one and two gaps old
    learning_seconds: float = 120.0  # how long something new takes to become usual

    def blank(self, count: int, width: int) -> State:
        return zeros(count, UNITS, UNITS, UNITS, UNITS, (UNITS + 1, PROJECTED), 1, 1, 1)

    def step(self, state: State, features: np.ndarray, elapsed_seconds: np.ndarray) -> tuple[State, np.ndarray]:
        hidden, cell, older, newer, readout, newer_age, usual_error, age = state
        projection, weights = _fixed_weights(features.shape[1])
        look, seconds = unit(features @ projection), or_one_step(elapsed_seconds)
        ripe = newer_age + seconds >= self.gap_seconds
        older = np.where(ripe, newer, older)

        inputs = np.concatenate([older, np.ones_like(age)], axis=1)
        predicted = (inputs[:, None] @ readout)[:, 0]
        error = np.maximum(1 - np.vecdot(unit(predicted), look)[:, None], 0) * (age > 0)
        score = 1 - 1 / (1 + (error / (usual_error + self.noise) / UNUSUAL_RATIO) ** 4)
        rate = np.minimum(seconds / np.minimum(age + seconds, self.learning_seconds), 1)
        gradient = inputs[..., None] * (rate * (look - predicted) / np.vecdot(inputs, inputs)[:, None])[:, None]

        hidden, cell = lstm_cell(np, weights, look, hidden, cell)
        newer, newer_age = np.where(ripe, hidden, newer), np.where(ripe, 0, newer_age + seconds)
        usual_error = usual_error + rate * (error - usual_error)
        state = hidden, cell, older, newer, readout + gradient, newer_age, usual_error, age + seconds
        return state, np.concatenate([error, score * (age >= WARM_UP_SECONDS)], axis=1)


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
