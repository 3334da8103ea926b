"""One thing in a view, as it is followed from look to look, and the geometry of boxes."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from streamseek.ingest.pictures import Box


class Origin(IntEnum):
    UNKNOWN = 0  # it may have been there all along, or be only light
    PUT_DOWN = 1  # it parted from something that had travelled
    ARRIVED = 2


@dataclass(frozen=True, eq=False)
class Subject:
    number: int  # stays the same for as long as it is followed
    box: Box  # as shares of the view
    first_box: Box
    first_seen: float
    seen_at: float
    changed_at: float  # when it last differed from the look before
    disturbed_at: float  # when anything last moved in it or beside it
    colours: np.ndarray = field(repr=False)
    first_background: np.ndarray = field(repr=False)  # within `first_box`, before the subject was there
    has_travelled: bool = False
    origin: Origin = Origin.UNKNOWN
    stands_out: bool = True  # or its vector says more about the scenery behind it
    velocity: tuple[float, float] = (0, 0)  # in shares of the view a second


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def moved(box: Box, across: float, down: float) -> Box:
    return box[0] + across, box[1] + down, box[2] + across, box[3] + down


def is_at_edge(box: Box) -> bool:
    return min(box) <= 0 or max(box) >= 1


def distance(one: Box, other: Box) -> float:
    """Between their centres, in units of their size."""
    return 2 * math.dist(centre(one), centre(other)) / (math.sqrt(area(one)) + math.sqrt(area(other)))


def gap_between(one: Box, other: Box) -> float:
    """Between their edges, in units of the larger one's size."""
    across = max(one[0] - other[2], other[0] - one[2], 0)
    down = max(one[1] - other[3], other[1] - one[3], 0)
    return math.hypot(across, down) / math.sqrt(max(area(one), area(other)))


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def shared_area(one: Box, other: Box) -> float:
    inner = max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])
    return area(inner) if overlap(one, other) else 0.0


def cells_in(grid: np.ndarray, box: Box) -> np.ndarray:
    """Of an array whose last axes are rows and columns."""
    left, top, right, bottom = (round(share * side) for share, side in zip(box, grid.shape[:-3:-1] * 2))
    return grid[..., top : max(bottom, top + 1), left : max(right, left + 1)]
