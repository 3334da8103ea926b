"""Follows each subject of one view from look to look."""

import itertools
import math
from dataclasses import replace

import numpy as np
from PIL import Image

from streamseek.analysers.subjects.background import Background
from streamseek.analysers.subjects.identity import MERGED_GROWTH, Sight, expected_box, paired
from streamseek.analysers.subjects.novelty import TRAVEL, is_disturbed, origin_of, stands_out
from streamseek.analysers.subjects.patches import Patch
from streamseek.analysers.subjects.subject import (
    Origin,
    Subject,
    area,
    cells_in,
    centre,
    distance,
    is_at_edge,
    moved,
    overlap,
    shared_area,
)
from streamseek.common.arrays import unit
from streamseek.ingest.pictures import Box

CELLS = 160 * 120  # of the picture that is compared. More finds smaller subjects, and takes longer
MOST_SUBJECTS = 5  # that are reported
MOST_PATCHES = 32  # that are followed, the largest first. This bounds a look's time
LOST_SECONDS = 3.0  # for which a subject is known again, as from behind a pillar
HIDDEN_SECONDS = 60.0  # the same where it has become one patch with another
LEAVING_SECONDS = 0.7  # and at the edge, or the next to come in there would be taken for it
HIDDEN_SHARE = 0.3  # of its box, within the other's
MIXED_AREA = 0.01  # of the view. A smaller patch is a thing or a gap, and not both
COLOURS_KEPT = 0.6  # at each look
TRIAL_SECONDS = 6.0  # what has not travelled by then, and keeps changing, is background
KEPT_SECONDS = 1800.0  # what has stood still for this long has become background
CHANGE_LEVELS = 8.0  # a subject that differs by less from the look before, on average, is still
FLICKER_SHARE = 0.002  # of the picture, that differs by more than rounding
# A clock is a low patch along the top or the bottom. Both are shares of the view's height.
CLOCK_BAND = 0.13
CLOCK_HEIGHT = 0.08


class SubjectTracker:
    def __init__(self) -> None:
        self.is_steady = False  # whether the last two looks had one background
        self.steady_since = 0.0
        self.has_flickered = False  # since then, as a camera's picture does and a photograph's does not
        self.pixels = np.zeros(0, np.uint8)  # of the last look, small: channel by row by column
        self._background: Background | None = None
        self._numbers = itertools.count()
        self._subjects: list[Subject] = []
        self._missing: list[Subject] = []
        self._last_seconds = 0.0

    def update(self, view: Image.Image, seconds: float) -> list[Subject]:
        """The subjects in this look. There are none at a first look, after a cut, or while the camera moves."""
        pixels = _small(view)
        picture = pixels.astype(np.float32)
        patches = self._background.patches(picture) if self._background else None
        self.is_steady = patches is not None
        if patches is None:
            self._background = Background(picture)
            # Counting from the time, so that a tracker which takes over repeats no number.
            self._numbers = itertools.count(max(next(self._numbers), int(1000 * seconds)) % 2**30)
            self._subjects = []
            self._missing = []
            self.steady_since = seconds
            self.has_flickered = False
        else:
            self.has_flickered = self.has_flickered or (np.abs(picture - self.pixels) > 2).mean() > FLICKER_SHARE
            self._subjects = self._follow(patches, picture, seconds)
        self.pixels = pixels
        self._last_seconds = seconds
        return sorted(self._subjects, key=_rank)[:MOST_SUBJECTS]

    def _follow(self, patches: list[Patch], picture: np.ndarray, seconds: float) -> list[Subject]:
        background = self._background
        assert background
        patches = self._things_among(patches, picture)
        sights = [Sight(_box_of(patch, picture), picture, patch) for patch in patches]
        known = [*self._subjects, *self._missing]
        pairs = paired(sights, known, seconds)
        unpaired = [subject for subject in known if subject not in pairs.values()]
        found: list[tuple[Subject, Patch]] = []
        for at, (patch, sight) in enumerate(zip(patches, sights)):
            has_changed = self._has_changed(patch, picture)
            if before := pairs.get(at):
                is_merged = any(_hides(sight.box, other, seconds) for other in unpaired)
                subject = self._continued(before, sight, seconds, has_changed, is_merged)
            else:
                subject = self._new(sight, background, seconds)
            is_restless = _is_clock(sight.box) or (has_changed and seconds - subject.first_seen > TRIAL_SECONDS)
            is_restless |= not before and background.is_restless(patch)
            if is_restless and not subject.has_travelled:
                background.absorb(patch, picture, restless=True)
            elif seconds - subject.changed_at > KEPT_SECONDS:
                background.absorb(patch, picture)
            else:
                found.append((subject, patch))
        subjects = self._with_facts(found, picture, seconds) if found else []
        background.learn(picture, seconds - self._last_seconds, [patch for _, patch in found])
        self._missing = [own for each in unpaired if (own := _remembered(each, subjects, seconds))][:MOST_PATCHES]
        return subjects

    def _with_facts(self, found: list[tuple[Subject, Patch]], picture: np.ndarray, seconds: float) -> list[Subject]:
        background = self._background
        assert background
        moving = background.moving_cells(picture, self.pixels)
        difference = background.difference(picture)
        subjects = [subject for subject, _ in found]
        for at, (subject, patch) in enumerate(found):
            others = subjects[:at] + subjects[at + 1 :]
            subjects[at] = replace(
                subject,
                origin=origin_of(subject, others, picture, background.is_solid(patch, picture)),
                stands_out=stands_out(patch, picture, background.mean),
                disturbed_at=seconds if is_disturbed(patch, difference, moving) else subject.disturbed_at,
            )
        return subjects

    def _things_among(self, patches: list[Patch], picture: np.ndarray) -> list[Patch]:
        """The others become background."""
        background = self._background
        assert background
        things = []
        for patch in sorted(patches, key=lambda patch: -np.count_nonzero(patch.cells))[:MOST_PATCHES]:
            box = _box_of(patch, picture)
            if background.holds_something(patch, picture, self._has_changed(patch, picture)):
                things.append(patch)
            elif area(box) >= MIXED_AREA and any(each.origin and overlap(box, each.box) for each in self._subjects):
                things += background.absorb_around_things(patch, picture)
            else:
                background.absorb(patch, picture)
        return things

    def _new(self, sight: Sight, background: Background, seconds: float) -> Subject:
        was_put_down = any(each.has_travelled and overlap(sight.box, each.box) for each in self._subjects)
        return Subject(
            number=next(self._numbers),
            box=sight.box,
            first_box=sight.box,
            first_seen=seconds,
            seen_at=seconds,
            changed_at=seconds,
            disturbed_at=seconds,
            colours=sight.colours,
            first_background=cells_in(background.earlier, sight.box).astype(np.float32),
            has_travelled=was_put_down,
            origin=Origin.PUT_DOWN if was_put_down else Origin.UNKNOWN,
        )

    def _continued(self, before: Subject, sight: Sight, seconds: float, has_changed: bool, is_merged: bool) -> Subject:
        """A patch that holds others too says nothing of this one's colours or speed."""
        subject = replace(
            before,
            box=sight.box,
            seen_at=seconds,
            changed_at=seconds if has_changed else before.changed_at,
            has_travelled=before.has_travelled or distance(sight.box, before.first_box) > TRAVEL,
        )
        has_swollen = before.has_travelled and area(sight.box) > MERGED_GROWTH * area(before.box)
        if is_merged or (has_swollen and not is_at_edge(before.box)):
            return subject
        across, down = np.subtract(centre(sight.box), centre(before.box)) / max(seconds - before.seen_at, 0.1)
        colours = unit(COLOURS_KEPT * before.colours + (1 - COLOURS_KEPT) * sight.colours)
        return replace(subject, colours=colours, velocity=(float(across), float(down)))

    def _has_changed(self, patch: Patch, picture: np.ndarray) -> bool:
        difference = picture[:, *patch.window] - self.pixels[:, *patch.window]
        step = np.abs(difference)
        return bool(step[:, patch.cells].mean() > CHANGE_LEVELS)


def _rank(subject: Subject) -> tuple[bool, bool, float]:
    """Those that move or were seen to come go first, if they stand out, and so a bag is not lost among flickers."""
    moves = subject.changed_at == subject.seen_at
    return not (subject.stands_out and (moves or subject.origin)), not moves, -area(subject.box)


def _hides(box: Box, subject: Subject, seconds: float) -> bool:
    places = subject.box, expected_box(subject, seconds)
    return any(shared_area(box, place) > HIDDEN_SHARE * area(place) for place in places)


def _remembered(subject: Subject, present: list[Subject], seconds: float) -> Subject | None:
    """One that no patch shows. While it is one patch with another, it goes where that goes."""
    host = next((each for each in present if _hides(each.box, subject, seconds)), None)
    if subject.origin is not Origin.ARRIVED:
        is_newcomer = host and is_at_edge(subject.first_box) and area(subject.box) > HIDDEN_SHARE * area(host.box)
        return subject if is_newcomer and seconds - subject.seen_at < LOST_SECONDS else None
    if is_at_edge(expected_box(subject, seconds)) or is_at_edge(subject.box):
        return subject if seconds - subject.seen_at < LEAVING_SECONDS else None
    if host and seconds - subject.changed_at < HIDDEN_SECONDS:
        box = moved(subject.box, *np.subtract(centre(host.box), centre(subject.box)).tolist())
        return replace(subject, box=box, seen_at=seconds, velocity=host.velocity)
    return subject if seconds - subject.seen_at < LOST_SECONDS else None


def _small(view: Image.Image) -> np.ndarray:
    factor = max(round(math.sqrt(view.width * view.height / CELLS)), 1)
    return np.asarray(view.reduce(factor)).transpose(2, 0, 1).copy()


def _box_of(patch: Patch, picture: np.ndarray) -> Box:
    rows, columns = patch.window
    _, height, width = picture.shape
    return columns.start / width, rows.start / height, columns.stop / width, rows.stop / height


def _is_clock(box: Box) -> bool:
    _, top, _, bottom = box
    return bottom - top < CLOCK_HEIGHT and (bottom < CLOCK_BAND or top > 1 - CLOCK_BAND)
