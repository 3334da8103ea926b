"""Follows each subject of one view from look to look."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from streamseek.analysers.subjects.background import Background
from streamseek.analysers.subjects.patches import Patch
from streamseek.ingest.pictures import Box

CELLS = 160 * 120  # of the picture that is compared. More finds smaller subjects, and takes longer
MOST_SUBJECTS = 5  # that are reported. Those that move come first, and then the larger
REACH = 1.5  # how many times its own size a subject may go in a second. Further mixes up more neighbours
LONGEST_REACH_SECONDS = 2.0
TRAVEL = 0.5  # of its size: what has gone this far has come from somewhere, unlike foliage or a screen
TRIAL_SECONDS = 6.0  # what has not travelled by then, and keeps changing, is background
KEPT_SECONDS = 1800.0  # what has stood still for this long has become background
CHANGE_LEVELS = 8.0  # a subject that differs by less from the look before, on average, is still
FLICKER_SHARE = 0.002  # of the picture, that differs by more than rounding
# A clock is a low patch along the top or the bottom. Both are shares of the view's height.
CLOCK_BAND = 0.13
CLOCK_HEIGHT = 0.08


@dataclass(frozen=True)
class Subject:
    number: int  # stays the same for as long as it is followed
    box: Box  # as shares of the view
    first_box: Box
    first_seen: float
    changed_at: float  # when it last differed from the look before
    has_travelled: bool


class SubjectTracker:
    def __init__(self) -> None:
        self.is_steady = False  # whether the last two looks had one background
        self.steady_since = 0.0
        self.has_flickered = False  # since then, as a camera's picture does and a photograph's does not
        self.pixels = np.zeros(0, np.uint8)  # of the last look, small: channel by row by column
        self._background: Background | None = None
        self._numbers = itertools.count()
        self._subjects: list[Subject] = []
        self._last_seconds = 0.0

    def update(self, view: Image.Image, seconds: float) -> list[Subject]:
        """The subjects in this look. There are none at a first look, after a cut, or while the camera moves."""
        pixels = _small(view)
        picture = pixels.astype(np.float32)
        patches = self._background.patches(picture) if self._background else None
        self.is_steady = patches is not None
        if patches is None:
            self._background = Background(picture)
            self._subjects = []
            self.steady_since = seconds
            self.has_flickered = False
        else:
            self.has_flickered = self.has_flickered or (np.abs(picture - self.pixels) > 2).mean() > FLICKER_SHARE
            self._subjects = self._follow(patches, picture, seconds)
        self.pixels = pixels
        self._last_seconds = seconds
        return sorted(self._subjects, key=lambda each: (each.changed_at < seconds, -area(each.box)))[:MOST_SUBJECTS]

    def _follow(self, patches: list[Patch], picture: np.ndarray, seconds: float) -> list[Subject]:
        background = self._background
        assert background
        elapsed_seconds = seconds - self._last_seconds
        unmatched = list(self._subjects)
        found: list[tuple[Subject, Patch]] = []
        for patch in sorted(patches, key=lambda patch: -patch.cells.size):
            has_changed = self._has_changed(patch, picture)
            if not background.holds_something(patch, picture, has_changed):
                background.absorb(patch, picture)
                continue
            box = _box_of(patch, picture)
            if before := _nearest(box, unmatched, elapsed_seconds):
                unmatched.remove(before)
                has_travelled = before.has_travelled or _distance(box, before.first_box) > TRAVEL
                changed_at = seconds if has_changed else before.changed_at
                subject = replace(before, box=box, changed_at=changed_at, has_travelled=has_travelled)
            else:
                was_put_down = any(each.has_travelled and overlap(box, each.box) for each in self._subjects)
                subject = Subject(next(self._numbers), box, box, seconds, seconds, was_put_down)
            is_restless = _is_clock(box) or (has_changed and seconds - subject.first_seen > TRIAL_SECONDS)
            is_restless |= not before and background.is_restless(patch)
            if is_restless and not subject.has_travelled:
                background.absorb(patch, picture, restless=True)
            elif seconds - subject.changed_at > KEPT_SECONDS:
                background.absorb(patch, picture)
            else:
                found.append((subject, patch))
        background.learn(picture, elapsed_seconds, [patch for _, patch in found])
        return [subject for subject, _ in found]

    def _has_changed(self, patch: Patch, picture: np.ndarray) -> bool:
        step = np.abs(picture[:, *patch.window] - self.pixels[:, *patch.window])
        return bool(step[:, patch.cells].mean() > CHANGE_LEVELS)


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _small(view: Image.Image) -> np.ndarray:
    factor = max(round(math.sqrt(view.width * view.height / CELLS)), 1)
    return np.asarray(view.reduce(factor)).transpose(2, 0, 1).copy()


def _box_of(patch: Patch, picture: np.ndarray) -> Box:
    rows, columns = patch.window
    _, height, width = picture.shape
    return columns.start / width, rows.start / height, columns.stop / width, rows.stop / height


def _nearest(box: Box, subjects: list[Subject], elapsed_seconds: float) -> Subject | None:
    nearest = min(subjects, key=lambda subject: _distance(box, subject.box), default=None)
    reach = TRAVEL + REACH * min(elapsed_seconds, LONGEST_REACH_SECONDS)
    return nearest if nearest and _distance(box, nearest.box) < reach else None


def _distance(one: Box, other: Box) -> float:
    """Between their centres, in units of their size."""
    across = one[0] + one[2] - other[0] - other[2]
    down = one[1] + one[3] - other[1] - other[3]
    return math.hypot(across, down) / (math.sqrt(area(one)) + math.sqrt(area(other)))


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _is_clock(box: Box) -> bool:
    _, top, _, bottom = box
    return bottom - top < CLOCK_HEIGHT and (bottom < CLOCK_BAND or top > 1 - CLOCK_BAND)
