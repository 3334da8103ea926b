"""The parts of a view that get a vector of their own: its subjects, and fixed regions."""

import functools

import numpy as np

from streamseek.ingest.pictures import Box
from streamseek.models.descriptions import EVIDENCE

# In place of a subject's number:
FIXED_REGION = -1
SCENERY = -3  # a fixed region with no subject in it, on a camera that has been steady for a while
BACKDROP = -2  # the whole view as an earlier, careful look saw it
REGION_SIDE = 0.44  # of the view. Smaller finds smaller things, and fewer phrases
REGION_STARTS = (0.0, (1 - REGION_SIDE) / 2, 1 - REGION_SIDE)
REGIONS: list[Box] = [(x, y, x + REGION_SIDE, y + REGION_SIDE) for y in REGION_STARTS for x in REGION_STARTS]


@functools.cache
def part_type(width: int, precision: type = np.float16) -> np.dtype:
    return np.dtype(
        [
            ("subject", np.int32),  # a number that stays the same from look to look
            ("moves", bool),  # whether the subject has changed since the look before
            ("box", np.float32, 4),  # in shares of the frame
            ("evidence", EVIDENCE),
            ("vector", precision, width),
        ],
        align=True,
    )


def is_subject(parts: np.ndarray) -> np.ndarray:
    return parts["subject"] >= 0
