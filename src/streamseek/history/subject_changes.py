"""When the subjects of a view have changed enough to be worth a new moment."""

import math
from dataclasses import dataclass

import numpy as np

from streamseek.analysers.parts import is_subject
from streamseek.analysers.subjects.subject import Origin
from streamseek.history.stored_parts import is_resting, subjects_to_keep
from streamseek.models.profile import ModelProfile

SOONEST_SECONDS = 1.0  # after a moment's start
NEW_SUBJECT = 0.6  # of the model's cut distance, from every subject that the moment has
# On a busy view a subject has to differ more: twice as much after this many recent moments.
BUSY_MOMENTS = 4.0
RECENT_SECONDS = 60.0


@dataclass
class Cast:
    vectors: np.ndarray
    seconds: float
    recent_moments: float
    arrived: frozenset[int]  # by number, like the next
    resting: frozenset[int]


class SubjectChanges:
    def __init__(self, profile: ModelProfile) -> None:
        self._distance = NEW_SUBJECT * profile.cut_distance
        self._casts: dict[int, Cast] = {}  # by row

    def differ(self, row: int, parts: np.ndarray, seconds: float) -> bool:
        """Whether the view has become empty, or holds something that its moment does not."""
        if not (cast := self._casts.get(row)) or seconds < cast.seconds + SOONEST_SECONDS:
            return False
        busyness = 1 + _recent_moments(cast, seconds) / BUSY_MOMENTS
        # Previews of `arrives` and `left` go by these.
        kept = parts[subjects_to_keep(parts)]
        has_arrival = not _arrived(kept) <= cast.arrived and seconds >= cast.seconds + SOONEST_SECONDS * busyness
        if has_arrival or _resting(kept) != cast.resting:
            return True
        vectors = _subject_vectors(parts)
        if not len(vectors) or not len(cast.vectors):
            return len(vectors) != len(cast.vectors)
        likeness = vectors @ cast.vectors.T
        distance = 1 - min(likeness.max(axis=0).min(), likeness.max(axis=1).min())
        return bool(distance > self._distance * busyness)

    def store(self, row: int, parts: np.ndarray, seconds: float) -> None:
        before = _recent_moments(cast, seconds) if (cast := self._casts.get(row)) else 0
        kept = parts[subjects_to_keep(parts)]
        self._casts[row] = Cast(_subject_vectors(parts), seconds, before + 1, _arrived(kept), _resting(kept))


def _subject_vectors(parts: np.ndarray) -> np.ndarray:
    return parts["vector"][is_subject(parts)].astype(np.float32)


def _arrived(parts: np.ndarray) -> frozenset[int]:
    return _numbers(parts, parts["origin"] == Origin.ARRIVED)


def _resting(parts: np.ndarray) -> frozenset[int]:
    return _numbers(parts, is_resting(parts))


def _numbers(parts: np.ndarray, wanted: np.ndarray) -> frozenset[int]:
    return frozenset(parts["subject"][parts["stands_out"] & wanted].tolist())


def _recent_moments(cast: Cast, seconds: float) -> float:
    return cast.recent_moments * math.exp(min(cast.seconds - seconds, 0) / RECENT_SECONDS)
