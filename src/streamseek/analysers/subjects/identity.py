"""Which patch is which subject: by where it was heading, its size and its colours."""

import math

import numpy as np

from streamseek.analysers.subjects.background import FEWEST_CELLS
from streamseek.analysers.subjects.patches import Patch
from streamseek.analysers.subjects.subject import (
    Origin,
    Subject,
    area,
    cells_in,
    distance,
    is_at_edge,
    moved,
    shared_area,
)
from streamseek.ingest.pictures import Box

NEAR = 0.5  # of its size, by which a box may jump however soon it is seen again
REACH = 1.5  # how many times its own size a subject may go in a second. Further mixes up more neighbours
LONGEST_REACH_SECONDS = 2.0
COLOUR_LEVELS = 7  # of light, and of each of two tints
CHROMA_RANGE = 100.0  # in levels of 255. Cameras show few stronger tints
COLOUR_WEIGHT = 3.0  # of wholly other colours, where the whole reach counts 1
SIZE_WEIGHT = 0.25  # of each factor of e in area
SENIORITY = 0.3  # so that a subject keeps its number against a piece of itself
HIGHEST_COST = 2.2  # higher follows a subject through more changes, and takes more newcomers for it
MERGED_GROWTH = 2.0  # a patch that is so many times as large holds a shadow or someone else too
ENTRY_SECONDS = 1.5
SAME_PLACE = 0.5  # of the smaller box


class Sight:
    """A patch, as far as its identity goes."""

    def __init__(self, box: Box, picture: np.ndarray, patch: Patch) -> None:
        self.box = box
        self.colours = colours_of(picture[:, *patch.window][:, patch.cells])
        self._picture = picture
        self._patch = patch

    def colours_within(self, box: Box) -> np.ndarray | None:
        cells = np.zeros(self._picture.shape[1:], bool)
        cells[self._patch.window] = self._patch.cells
        pixels = cells_in(self._picture, box)[:, cells_in(cells, box)]
        return colours_of(pixels) if pixels.shape[1] >= FEWEST_CELLS else None


def colours_of(pixels: np.ndarray) -> np.ndarray:
    """From channel by cell. The dot product of two is their Bhattacharyya coefficient, from 0 to 1."""
    red, green, blue = pixels
    axes = (red + green + blue) / 3 / 255, 0.5 + (red - green) / CHROMA_RANGE, 0.5 + (blue - green) / CHROMA_RANGE
    levels = np.clip(axes, 0, 1) * (COLOUR_LEVELS - 1)
    # Each cell is shared between the nearest levels, so a little more light does not change its colour.
    light, redness, blueness = np.maximum(1 - np.abs(levels[..., None] - np.arange(COLOUR_LEVELS, dtype=np.float32)), 0)
    counts = (redness[:, :, None] * blueness[:, None, :]).reshape(len(light), -1).T @ light
    return np.sqrt(counts.ravel() / len(light))


def paired(sights: list[Sight], subjects: list[Subject], seconds: float) -> dict[int, Subject]:
    """The subject that each sight continues, by the sight's place in the list. The likeliest pairs go first."""
    costs = [
        (cost - SENIORITY * (subject.origin is Origin.ARRIVED), at, which)
        for at, sight in enumerate(sights)
        for which, subject in enumerate(subjects)
        if (cost := _cost(sight, subject, seconds)) < HIGHEST_COST
    ]
    pairs: dict[int, Subject] = {}
    for _, at, which in sorted(costs):
        if at not in pairs and subjects[which] not in pairs.values():
            pairs[at] = subjects[which]
    return pairs


def expected_box(subject: Subject, seconds: float) -> Box:
    elapsed_seconds = min(seconds - subject.seen_at, LONGEST_REACH_SECONDS)
    return moved(subject.box, *(speed * elapsed_seconds for speed in subject.velocity))


def _cost(sight: Sight, subject: Subject, seconds: float) -> float:
    reach = NEAR + REACH * min(seconds - subject.seen_at, LONGEST_REACH_SECONDS)
    gap = min(distance(sight.box, expected_box(subject, seconds)), distance(sight.box, subject.box) + NEAR / 2) / reach
    is_in_place = shared_area(sight.box, subject.box) > SAME_PLACE * min(area(sight.box), area(subject.box))
    gap = min(gap, 0.5) if is_in_place else gap
    if gap > HIGHEST_COST:
        return gap
    is_entering = is_in_place and is_at_edge(subject.box) and seconds - subject.first_seen < ENTRY_SECONDS
    growth = area(sight.box) / area(subject.box)
    cost = gap + COLOUR_WEIGHT * _unlikeness(sight.colours, subject) + SIZE_WEIGHT * abs(math.log(growth))
    if is_entering and growth > 1:  # it shows more of itself, and other colours, at each look
        return cost / 2
    if growth > MERGED_GROWTH and subject.origin is not Origin.ARRIVED:
        return math.inf if seconds - subject.first_seen > ENTRY_SECONDS else cost
    if growth > MERGED_GROWTH and (own := sight.colours_within(expected_box(subject, seconds))) is not None:
        return min(cost, gap + COLOUR_WEIGHT * _unlikeness(own, subject))
    return cost


def _unlikeness(colours: np.ndarray, subject: Subject) -> float:
    return math.sqrt(max(1 - float(colours @ subject.colours), 0))
