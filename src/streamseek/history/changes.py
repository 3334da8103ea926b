"""When a view has changed enough to be worth a new moment."""

import itertools
from enum import IntEnum

import numpy as np

from streamseek.analysers.observation import Observations, Quality
from streamseek.common.arrays import grown
from streamseek.history.subject_changes import SubjectChanges
from streamseek.models.profile import ModelProfile
from streamseek.search.memory.base import MemoryBank
from streamseek.search.memory.scene import SceneMean

NEW_SCENE = 0.25  # of the model's cut distance. Lower stores more moments, and finds smaller changes again
SMOOTHING_SECONDS = 2.0  # shorter takes more of a camera's flicker for a change
FOLLOW_UP_SECONDS = 3.0  # a careful look this soon after a glance stands for the same moment


class Change(IntEnum):
    NONE = 0
    SHARPER = 1  # the moment began with a glance, and this look shows it better
    NEW = 2


MOMENT = np.dtype([("started_at", np.float64), ("seen_by", bool, len(Quality))], align=True)


class SceneChanges:
    """Compares each view's recent mean with the start of its moment.

    A glance and a careful look at one picture differ, so each quality is compared with its own kind. The mean moves
    slowly, and hardly at all for a small subject, so one that comes or goes counts by itself.
    """

    def __init__(self, profile: ModelProfile) -> None:
        self._profile = profile
        self._means = MemoryBank(SceneMean(cut_distance=profile.cut_distance, uncut_seconds=SMOOTHING_SECONDS))
        self._starts: np.ndarray | None = None  # by slot, like the means: a row and a quality
        self._subjects = SubjectChanges(profile)
        self._moments = np.zeros(0, MOMENT)

    def update(self, rows: np.ndarray, seen: Observations, must_start: np.ndarray) -> np.ndarray:
        """The `Change` that each of these looks is, for distinct rows."""
        size = rows.max() + 1
        self._starts = starts = grown(seen.vector[:0] if self._starts is None else self._starts, len(Quality) * size)
        self._moments = moments = grown(self._moments, size)
        slots = len(Quality) * rows + seen.quality
        is_first = must_start | ~moments["seen_by"][rows, seen.quality]  # of its quality in this moment
        for slot in slots[is_first].tolist():
            self._means.forget(slot)
        means = self._means.update(slots, seen.vector, seen.seconds)

        other_slots = len(Quality) * rows + (1 - seen.quality)
        distance = 1 - np.vecdot(starts[np.where(is_first, other_slots, slots)], means)
        from_quality = (self._profile.glance_distance + self._profile.glance_spread) * is_first
        has_moved = distance - from_quality > NEW_SCENE * self._profile.cut_distance
        looks = list(zip(rows.tolist(), seen.parts, seen.seconds.tolist()))
        is_sharper = is_first & (seen.quality == Quality.CAREFUL)
        # Much later it may have missed what the glance saw, so both are kept.
        is_late = is_sharper & (seen.seconds > moments["started_at"][rows] + FOLLOW_UP_SECONDS)
        has_other_subjects = np.array([self._subjects.differ(*look) for look in looks])
        is_new = must_start | has_moved | (has_other_subjects & ~is_sharper) | is_late

        moments["started_at"][rows[is_new]] = seen.seconds[is_new]
        moments["seen_by"][rows[is_new]] = False
        moments["seen_by"][rows, seen.quality] = True
        starts[slots[is_new | is_first]] = means[is_new | is_first]
        for look in itertools.compress(looks, is_new | is_sharper):
            self._subjects.store(*look)
        return np.where(is_new, Change.NEW, np.where(is_sharper, Change.SHARPER, Change.NONE))
