"""Which patch is which subject: by where it was heading, its size and its colours."""

import math
from typing import NamedTuple

import numpy as np

from streamseek.analysers.subjects.subject import Origin, Subject, area, distance, is_at_edge, moved, shared_area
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
ENTRY_SECONDS = 1.5
SAME_PLACE = 0.5  # of the smaller box


class Sight(NamedTuple):
    """A patch, as far as its identity goes."""

    box: Box
    colours: np.ndarray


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
    unlikeness = math.sqrt(max(1 - float(sight.colours @ subject.colours), 0))
    resizing = abs(math.log(area(sight.box) / area(subject.box)))
    cost = gap + COLOUR_WEIGHT * unlikeness + SIZE_WEIGHT * resizing
    # What comes in at the edge shows more of itself, and other colours, at each look.
    is_entering = is_in_place and is_at_edge(subject.box) and area(sight.box) > area(subject.box)
    is_entering &= seconds - subject.first_seen < ENTRY_SECONDS
    return cost / 2 if is_entering else cost
