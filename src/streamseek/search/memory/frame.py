"""No memory at all: the papers' baseline."""

import numpy as np

from streamseek.search.memory.base import Memory, MemoryState


class CurrentFrame(Memory):
    takes_parts = True

    def blank(self, count: int, width: int) -> MemoryState:
        return ()

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        return (), features
