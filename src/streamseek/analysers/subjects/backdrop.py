"""What the last careful look saw of a view's scenery. It stands in for a glance wherever nothing has changed since."""

from dataclasses import dataclass

import numpy as np

from streamseek.analysers.parts import REGIONS
from streamseek.ingest.pictures import WHOLE, Box

AREAS = (*REGIONS, WHOLE)
CHANGE_LEVELS = 25.0
CHANGED_SHARE = 0.006  # of an area. Higher keeps more of them sharp, and notices later that a small thing has gone


@dataclass(frozen=True)
class Backdrop:
    picture: np.ndarray  # small: channel by row by column
    subjects: list[Box]
    vectors: np.ndarray  # of the `AREAS`

    def unchanged(self, picture: np.ndarray, subjects: list[Box]) -> np.ndarray:
        """For each of the `AREAS`. A subject that only passes through changes nothing."""
        differs = np.abs(picture.astype(np.int16) - self.picture).max(axis=0) > CHANGE_LEVELS
        counted = differs.copy()
        for box in subjects:
            _cells(counted, box)[:] = False
        for box in self.subjects:
            _cells(counted, box)[:] = _cells(differs, box)
        return np.array([_cells(counted, area).mean() < CHANGED_SHARE for area in AREAS])


def _cells(grid: np.ndarray, box: Box) -> np.ndarray:
    left, top, right, bottom = (round(share * side) for share, side in zip(box, grid.shape[::-1] * 2))
    return grid[top : max(bottom, top + 1), left : max(right, left + 1)]
