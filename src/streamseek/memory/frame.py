"""No memory at all: the papers' baseline."""

import numpy as np

from streamseek.memory.base import Memory, State


class CurrentFrame(Memory):
    def blank(self, count: int, width: int) -> State:
        return ()

    def step(self, state: State, features: np.ndarray, elapsed_seconds: np.ndarray) -> tuple[State, np.ndarray]:
        return (), features
