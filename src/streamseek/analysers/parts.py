"""The parts of a view that get a vector of their own: its subjects, and fixed regions."""

import functools

import numpy as np

from streamseek.ingest.pictures import Box
from streamseek.models.descriptions import EVIDENCE

# In place of a subject's number:
FIXED_REGION = -1
SCENERY = -3  # a fixed region on a steady camera
BACKDROP = -2  # the whole view as an earlier, careful look saw it


def _grid(count: int, side: float) -> list[Box]:
    starts = [step * (1 - side) / (count - 1) for step in range(count)]
    return [(left, top, left + side, top + side) for top in starts for left in starts]


REGIONS = _grid(3, 0.44)  # smaller ones find smaller things, and fewer phrases
FINE_REGIONS = _grid(4, 0.28)  # for a steady camera's scenery, since its subjects have boxes of their own


@functools.cache
def part_type(width: int, precision: type = np.float16) -> np.dtype:
    return np.dtype(
        [
            ("subject", np.int32),  # a number that stays the same from look to look
            ("moves", bool),  # whether the subject has changed since the look before
            ("origin", np.uint8),  # a subject's `Origin`
            ("stands_out", bool),  # or its vector says more about the scenery behind it
            ("calm_seconds", np.float32),  # since anything moved in a subject or beside it
            ("box", np.float32, 4),  # in shares of the frame
            ("evidence", EVIDENCE),
            ("vector", precision, width),
        ],
        align=True,
    )


def is_subject(parts: np.ndarray) -> np.ndarray:
    return parts["subject"] >= 0
