"""Pictures that show that something is wrong with the source."""

from typing import Literal

import numpy as np

Condition = Literal["black", "frozen"]
BLACK_LEVEL = 24  # a brighter value is lit
BLACK_SHARE = 0.97  # of the picture that must be unlit; a clock or a logo may stay lit
# A clock that is drawn over the picture ticks on when the picture has stopped. All sizes are in a sketch's cells.
EDGE_ROWS = 3  # along the top and the bottom,
OVERLAY_SHARE = 0.07  # text of up to this share of the picture is passed over
DIGITS_ROWS = 3  # and elsewhere, one spot this high
DIGITS_COLUMNS = 6  # and this wide
FROZEN_LEVELS = 2  # each keyframe rounds a frozen picture a little differently
FROZEN_SECONDS = 3.0  # shorter calls a pause in a programme frozen
# What a decoder paints where it has no data.
FILL_LEVELS = (128, 131)
FILL_SHARE = 0.25  # a frame with this much of it is not looked at


def is_broken(sketch: np.ndarray) -> bool:
    """Whether much of the picture is the flat grey that follows lost packets."""
    filled = ((sketch >= FILL_LEVELS[0]) & (sketch <= FILL_LEVELS[1])).all(axis=2)
    return bool(filled.mean() >= FILL_SHARE)


class ConditionTracker:
    """For one stream. Even a still scene flickers with sensor noise, which a frozen picture does not."""

    def __init__(self) -> None:
        self._still: np.ndarray | None = None
        self._still_since = 0.0

    def update(self, sketch: np.ndarray, seconds: float) -> Condition | None:
        if self._still is None or not _is_overlay(np.abs(self._still - sketch) > FROZEN_LEVELS):
            self._still = sketch.astype(np.int16)
            self._still_since = seconds
        lit = sketch > BLACK_LEVEL
        if np.count_nonzero(lit) <= (1 - BLACK_SHARE) * lit.size or _is_overlay(lit):
            return "black"
        return "frozen" if seconds - self._still_since >= FROZEN_SECONDS else None


def _is_overlay(marked: np.ndarray) -> bool:
    """Whether text could account for all the marked values."""
    if np.count_nonzero(marked) > OVERLAY_SHARE * marked.size:
        return False
    rows, columns, _ = np.nonzero(marked[EDGE_ROWS:-EDGE_ROWS])
    return not len(rows) or bool(np.ptp(rows) < DIGITS_ROWS and np.ptp(columns) < DIGITS_COLUMNS)
