"""The default memory: in edited video, the mean of the current scene, which restarts when the vector jumps."""

from dataclasses import dataclass

import numpy as np

from streamseek.common.arrays import unit
from streamseek.search.memory.base import Memory, MemoryState, zeros

EDITED_SECONDS = 60.0  # for how long after a cut a stream counts as edited
PLAIN_CUT = 1.15  # in units of `cut_distance`. A smaller jump may be a hand-held camera's
NOVELTY_RANGE = (0.01, 0.4)  # in units of `cut_distance`. Steps outside it weigh as its ends do
NOVELTY_POWER = 2.5  # at 0 every look weighs the same; at 1, as much as its step


@dataclass(frozen=True)
class SceneMean(Memory):
    """An editor's shot is about one thing, so its looks are averaged. Without cuts, things change in place instead.

    In a shot, a look weighs more the more it differs from the one before, so a long pause does not drown the rest.
    """

    takes_parts = True
    # A glance would dull the careful looks after it, and two glances differ too little to show a cut between them.
    keeps_glances = False

    seconds: float = 20.0  # longer is steadier, and slower to follow a gradual change
    cut_distance: float = 0.2  # one minus the cosine; a longer step restarts the mean
    uncut_seconds: float = 0.21  # in place of `seconds` where there are no cuts. Longer lags behind what happens

    def blank(self, count: int, width: int) -> MemoryState:
        return zeros(count, width, width, 1, 1)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        mean, previous, weight, edited_seconds = state
        step = self._distance(previous, features)
        jump = np.minimum(step, self._distance(unit(mean), features))
        is_cut = (jump > PLAIN_CUT) & np.isfinite(elapsed_seconds)
        edited_seconds = np.where(is_cut, np.float32(EDITED_SECONDS), np.maximum(edited_seconds - elapsed_seconds, 0))
        horizon = np.where(edited_seconds > 0, np.float32(self.seconds), np.float32(self.uncut_seconds))
        kept = np.exp(-elapsed_seconds / horizon) * (jump < 1)
        novelty = np.clip(np.where(edited_seconds > 0, step, 1), *NOVELTY_RANGE) ** NOVELTY_POWER
        weight = weight * kept + novelty
        mean = mean + (features - mean) * (novelty / weight)
        return (mean, features, weight, edited_seconds), unit(mean)

    def _distance(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return np.maximum(1 - np.vecdot(before, after), 0)[:, None] / self.cut_distance
