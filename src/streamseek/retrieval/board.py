"""What every view shows now, as numbered rows that a query can be scored against."""

import numpy as np

from streamseek.arrays import grown
from streamseek.memory.base import Memory, MemoryBank

# After a cut the old picture says little, though a third of cuts stay on the same subject.
DOUBT_DISCOUNT = 0.7


class Board:
    def __init__(self, memory: Memory) -> None:
        self._bank = MemoryBank(memory)
        self._vectors: np.ndarray | None = None
        self._doubt = np.zeros(0, np.float32)

    def observe(self, rows: np.ndarray, vectors: np.ndarray, seconds: np.ndarray) -> None:
        size = rows.max() + 1
        self._vectors = grown(vectors[:0] if self._vectors is None else self._vectors, size)
        self._doubt = grown(self._doubt, size)
        self._vectors[rows] = self._bank.update(rows, vectors, seconds)

    def doubt(self, rows: np.ndarray, likelihoods: np.ndarray) -> None:
        """Say how likely each view is to have changed since its last look."""
        self._doubt = grown(self._doubt, rows.max() + 1)
        self._doubt[rows] = likelihoods

    def forget(self, row: int) -> None:
        self._bank.forget(row)
        self._doubt[row : row + 1] = 0

    def scores(self, query: np.ndarray, rows: np.ndarray) -> np.ndarray:
        assert self._vectors is not None
        return np.maximum(self._vectors @ query, 0)[rows] * (1 - DOUBT_DISCOUNT * self._doubt[rows])
