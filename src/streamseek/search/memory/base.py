"""The interface of every memory, and the bank that runs one over many streams."""

from abc import ABC, abstractmethod

import numpy as np

from streamseek.common.arrays import grown

MemoryState = tuple[np.ndarray, ...]
STEP_SECONDS = 0.5  # the papers look twice a second


class Memory(ABC):
    """Turns each new look into a better account of what a stream shows now, from the past alone.

    A memory holds no state of its own. The first axis of every array is the stream.
    """

    needs_non_negative = False  # if so, a space with signed vectors gives it a query's scores instead
    takes_parts = False  # whether subjects and regions count beside it. The papers' memories are of whole views
    keeps_glances = True  # if not, a glance gets its output and leaves the state as it was

    @abstractmethod
    def blank(self, count: int, width: int) -> MemoryState:
        """The state of streams not yet seen: all zeros."""

    @abstractmethod
    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        """The next state and the output. `elapsed_seconds` is a column, and infinite at a stream's first look."""


def zeros(count: int, *shapes: int | tuple[int, ...]) -> MemoryState:
    return tuple(np.zeros((count, *np.atleast_1d(shape)), np.float32) for shape in shapes)


def or_one_step(elapsed_seconds: np.ndarray) -> np.ndarray:
    """A stream's first look stands for one step."""
    return np.where(np.isinf(elapsed_seconds), np.float32(STEP_SECONDS), elapsed_seconds)


class MemoryBank:
    """One memory's state for numbered rows that are updated at different times."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._state: MemoryState | None = None
        self._seconds = np.zeros(0)
        self._known = np.zeros(0, bool)

    def update(
        self, rows: np.ndarray, features: np.ndarray, seconds: np.ndarray, is_glance: np.ndarray | None = None
    ) -> np.ndarray:
        """Feed one look to each of these distinct rows, and return their outputs."""
        size = rows.max() + 1
        state = self._memory.blank(0, features.shape[1]) if self._state is None else self._state
        self._state = tuple(grown(part, size) for part in state)
        self._seconds = grown(self._seconds, size)
        self._known = grown(self._known, size)
        elapsed = np.where(self._known[rows], np.maximum(seconds - self._seconds[rows], 0), np.inf)
        before = tuple(part[rows] for part in self._state)
        after, output = self._memory.step(before, features, elapsed.astype(np.float32)[:, None])
        kept = slice(None) if is_glance is None or self._memory.keeps_glances else ~is_glance
        for part, values in zip(self._state, after):
            part[rows[kept]] = values[kept]
        self._seconds[rows[kept]] = seconds[kept]
        self._known[rows[kept]] = True
        return output

    def forget(self, row: int) -> None:
        if row < len(self._known):
            self._known[row] = False
            for part in self._state or ():
                part[row] = 0
