"""What the last careful look saw of a steady camera's scenery. It goes with each glance, where nothing has changed."""

from dataclasses import dataclass

import numpy as np

from streamseek.analysers.subjects.subject import cells_in, overlap
from streamseek.ingest.pictures import Box

CHANGE_LEVELS = 25.0
GONE_SHARE = 0.1  # of a subject's box
CHANGED_SHARE = 0.008  # of the view. Higher keeps more scenery, and notices later that a small thing has gone


@dataclass(frozen=True)
class Backdrop:
    pixels: np.ndarray  # small: channel by row by column
    subjects: list[Box]
    areas: list[Box]
    parts: np.ndarray  # one for each area

    def unchanged(self, pixels: np.ndarray, subjects: list[Box]) -> np.ndarray:
        """The parts that still hold. A subject that only passes through changes nothing."""
        differs = np.abs(pixels.astype(np.int16) - self.pixels).max(axis=0) > CHANGE_LEVELS
        counted = differs.copy()
        for box in subjects:
            cells_in(counted, box)[:] = False
        # Whatever was touched by a subject holds only for as long as that stays.
        gone = [box for box in self.subjects if cells_in(differs, box).mean() > GONE_SHARE]
        is_stale = [any(overlap(area, box) for box in gone) for area in self.areas]
        changed_cells = np.array([np.count_nonzero(cells_in(counted, area)) for area in self.areas])
        return self.parts[(changed_cells < CHANGED_SHARE * counted.size) & np.logical_not(is_stale)]
