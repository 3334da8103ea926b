"""The parts of a view that get a vector of their own: its subjects, and fixed regions."""

import functools

import numpy as np

from streamseek.ingest.pictures import Box
from streamseek.models.descriptions import EVIDENCE

FIXED_REGION = -1  # in place of a subject's number
REGION_SIDE = 0.375  # of the view. Nine of them overlap a little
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
