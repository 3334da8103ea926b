"""What real examples, judged right or wrong, change in a phrase's log-odds.

A part that is much like a wrong example has to beat that example's log-odds by a margin. The true thing in the same
place does, and the mistake does not. Beside that, a ridge classifier tells the wrong examples from the right ones and
from ambiguation's simulated points, which reaches a little way to mistakes that only resemble them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamseek.common.arrays import unit
from streamseek.search.queries.scenes import Scenes

MARGIN = 3.0  # log-odds below the threshold, at which a wrong example ends up
RIGHT_ODDS = 1.5  # above the threshold, towards which a right example is lifted
MOST_LIFT = 2.5  # a camera looks much the same with and without the thing, so more would make it fire for good
CLASSIFIER_ODDS = 0.3  # higher removes more mistakes that are only similar, and about a third as many true things
RIDGE = 0.1
MOST_FITTED = 400  # the newest examples. This bounds the time that a verdict takes


class Likeness(NamedTuple):
    """How one space compares parts: by their cosine about a centre."""

    centres: np.ndarray  # for each `Kind`
    unlike: float  # below this an example says nothing. Lower silences more, true things among them
    alike: float  # and from here up it counts in full

    def directions(self, scenes: Scenes) -> np.ndarray:
        return unit(unit(scenes.vectors) - self.centres[scenes.kinds])


@dataclass(frozen=True, eq=False)
class Lesson:
    likeness: Likeness
    examples: np.ndarray  # directions
    is_right: np.ndarray
    shifts: np.ndarray  # of each example's own log-odds
    classifier: np.ndarray  # 1 for a wrong example, and 0 for a true one

    def shift(self, scenes: Scenes) -> np.ndarray:
        """Axes: scene, slot."""
        directions = self.likeness.directions(scenes)
        cosines = (directions.reshape(-1, directions.shape[2]) @ self.examples.T).reshape(*scenes.kinds.shape, -1)
        lift, push = (self._pull(cosines, own) for own in (self.is_right, ~self.is_right))
        return lift - push - CLASSIFIER_ODDS * np.clip(directions @ self.classifier, 0, 1)

    def _pull(self, cosines: np.ndarray, own: np.ndarray) -> np.ndarray:
        """An example counts only as far as it is nearer than every one that was judged the other way."""
        _, unlike, alike = self.likeness
        bar = cosines[..., ~own].max(axis=2, initial=unlike, keepdims=True)
        full = (1 - bar) * (alike - unlike) / (1 - unlike) + 1e-6
        weights = np.clip((cosines[..., own] - bar) / full, 0, 1)
        return (weights * np.abs(self.shifts[own])).max(axis=2, initial=0)


def lesson_from(
    likeness: Likeness, examples: np.ndarray, is_right: np.ndarray, odds: np.ndarray, simulated: np.ndarray | None
) -> Lesson:
    """`odds` are the examples' own, counted from the threshold. `simulated` are true points, as directions too."""
    shifts = np.where(is_right, np.clip(RIGHT_ODDS - odds, 0, MOST_LIFT), -np.maximum(odds + MARGIN, 0))
    classifier = np.zeros(examples.shape[1], np.float32)
    if simulated is not None:
        points = np.vstack([examples[-MOST_FITTED:], simulated])
        targets = np.r_[~is_right[-MOST_FITTED:], np.zeros(len(simulated))]
        classifier[:] = np.linalg.solve(points @ points.T + RIDGE * np.eye(len(points)), targets) @ points
    return Lesson(likeness, examples, is_right, shifts.astype(np.float32), classifier)
