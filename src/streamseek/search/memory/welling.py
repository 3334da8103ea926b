"""The 2016 paper's memory welling: w = max((m - 1) / m · w + x / m - β, 0) at each step."""

from dataclasses import dataclass

import numpy as np

from streamseek.search.memory.base import STEP_SECONDS, Memory, MemoryState, or_one_step, zeros


@dataclass(frozen=True)
class Welling(Memory):
    seconds: float = 2.0  # m, as a time: longer wells fill and drain more slowly
    leak: float = 5e-5  # β: a score must stay above m·β to hold any water

    needs_non_negative = True

    def blank(self, count: int, width: int) -> MemoryState:
        return zeros(count, width)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        # The recurrence in closed form for any number of steps, since looks come at uneven times.
        m = max(self.seconds / STEP_SECONDS, 1)
        kept = np.float32((m - 1) / m) ** (or_one_step(elapsed_seconds) / STEP_SECONDS)
        well = np.maximum(kept * state[0] + (1 - kept) * (features - m * self.leak), 0)
        return (well,), well
