"""What pixels alone say of a subject: whether it is new to its view, stands out, and is left in peace."""

import math

import numpy as np

from streamseek.analysers.subjects.identity import colours_of
from streamseek.analysers.subjects.patches import Patch
from streamseek.analysers.subjects.subject import (
    Origin,
    Subject,
    area,
    cells_in,
    distance,
    gap_between,
    is_at_edge,
)

TRAVEL = 0.5  # of its size: what has gone this far has come from somewhere, unlike foliage or a screen
PIECE_GAP = 0.25  # of the larger one's size
# Something that set off from the background leaves its own colours missing there.
CHANGE_LEVELS = 25.0
VACATED_SHARE = 0.15  # of its first box
SAME_COLOURS = 0.6
COLOUR_MARGIN = 0.1  # as its patch includes some of the place that it has left
SUDDEN_AREA = 0.02  # of the view. A solid thing this large has come at first sight, as between slow looks
SURROUNDINGS = 1 / 14  # of the view, on each side: one token of the model
LEAST_PROMINENCE = 0.3
CORE = (0.1, 0.9)  # of a patch's difference from the background, each way
BESIDE = 0.8  # of its size
FIDGET_SHARE = 0.04  # of its area
FEWEST_FIDGETING = 6  # cells


def origin_of(subject: Subject, others: list[Subject], picture: np.ndarray, is_solid: bool) -> Origin:
    """`is_solid` says that its outline is plainly in the picture, and not in the background."""
    if subject.origin is Origin.ARRIVED:
        return subject.origin
    has_come = distance(subject.box, subject.first_box) > TRAVEL
    has_come |= subject.origin is Origin.UNKNOWN and is_solid and area(subject.box) >= SUDDEN_AREA
    if not has_come or any(_is_piece_of(subject, other) for other in others):
        return subject.origin
    return subject.origin if _was_background(subject, others, picture) else Origin.ARRIVED


def stands_out(patch: Patch, picture: np.ndarray, background: np.ndarray) -> bool:
    """A walker on a lawn does. The head of one who passes a row of cars does not, and would be taken for a car."""
    margins = (round(SURROUNDINGS * side / 2) for side in picture.shape[1:])
    around = [slice(max(own.start - margin, 0), own.stop + margin) for own, margin in zip(patch.window, margins)]
    scenery = background[:, *around]
    clutter = float(scenery.var(axis=(1, 2)).sum()) * scenery[0].size
    difference = picture[:, *patch.window] - background[:, *patch.window]
    squares = np.square(difference)[:, patch.cells]
    own = float(squares.sum())
    return own >= LEAST_PROMINENCE * (own + clutter)


def is_disturbed(patch: Patch, difference: np.ndarray, moving: np.ndarray) -> bool:
    """Someone who waits beside a bag may have become background, but still fidgets.

    This goes by the patch's core, since its box may reach far along a shadow or a reflection.
    """
    weights = np.square(difference[patch.window]) * patch.cells
    core = [
        own.start + np.searchsorted(along.cumsum(), np.multiply(CORE, along.sum()))
        for own, along in zip(patch.window, (weights.sum(axis=1), weights.sum(axis=0)))
    ]
    cells = math.prod(last - first + 1 for first, last in core)
    margin = round(BESIDE * math.sqrt(cells))
    around = moving[*(slice(max(first - margin, 0), last + margin + 1) for first, last in core)]
    return bool(around.sum() > max(FIDGET_SHARE * cells, FEWEST_FIDGETING))


def _is_piece_of(subject: Subject, other: Subject) -> bool:
    """Legs part from a body where a belt has the colour of the wall, and they keep its pace."""
    if other.origin is not Origin.ARRIVED or gap_between(subject.box, other.box) > PIECE_GAP:
        return False
    return math.sumprod(subject.velocity, other.velocity) >= 0


def _was_background(subject: Subject, others: list[Subject], picture: np.ndarray) -> bool:
    """As a parked car was, which now drives off."""
    if is_at_edge(subject.first_box):
        return False
    is_shown = np.ones(picture.shape[1:], bool)
    for other in others:
        cells_in(is_shown, other.box)[:] &= other.changed_at < other.seen_at
    before = subject.first_background
    now = cells_in(picture, subject.first_box)
    vacated = (np.abs(now - before).max(axis=0) > CHANGE_LEVELS) & cells_in(is_shown, subject.first_box)
    if vacated.mean() <= VACATED_SHARE:
        return False
    like_before, like_now = (colours_of(each[:, vacated]) @ subject.colours for each in (before, now))
    return bool(like_before > max(SAME_COLOURS, like_now - COLOUR_MARGIN))
