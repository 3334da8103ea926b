"""What one view's subjects and regions have looked like lately. One odd look then neither starts nor ends a match."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from streamseek.analysers.subjects.subject import Subject
from streamseek.common.arrays import unit
from streamseek.models.profile import ModelProfile

SECONDS = 1.5  # longer is steadier, and slower to follow what a subject does
RESTART = 1.0  # of the model's cut distance: a part that differs by more shows something else
CLOSE_UP_SECONDS = 4.0  # for how long a moving subject's crop stands in for its tokens


class Remembered(NamedTuple):
    vector: np.ndarray
    seconds: float


class PartMemory:
    """A subject is forgotten with the first look that lacks it."""

    def __init__(self, profile: ModelProfile) -> None:
        self._restart_distance = RESTART * profile.cut_distance
        self._means: dict[Hashable, Remembered] = {}
        self._close_ups: dict[int, Remembered] = {}

    def has_close_up(self, subject: Subject) -> bool:
        return subject.number in self._close_ups

    def update(
        self,
        subjects: list[Subject],
        vectors: np.ndarray,
        close_up: tuple[int, np.ndarray] | None,
        seconds: float,
        is_steady: bool,
    ) -> np.ndarray:
        """`vectors` are the subjects' and then the regions'. `close_up` is a subject's number and its crop's vector."""
        vectors = vectors.copy()
        crops = self._close_ups | ({close_up[0]: Remembered(close_up[1], seconds)} if close_up else {})
        self._close_ups = {}
        for at, subject in enumerate(subjects):
            if (crop := crops.get(subject.number)) and subject.changed_at < crop.seconds + CLOSE_UP_SECONDS:
                self._close_ups[subject.number] = crop
                vectors[at] = crop.vector
        regions = len(vectors) - len(subjects)
        keys = [*(subject.number for subject in subjects), *((regions, at) for at in range(regions))]
        for at, key in enumerate(keys):
            before = self._means.get(key) if is_steady else None
            if before and 1 - before.vector @ vectors[at] < self._restart_distance:
                kept = math.exp((before.seconds - seconds) / SECONDS)
                vectors[at] = unit(kept * before.vector + (1 - kept) * vectors[at])
        self._means = {key: Remembered(vector, seconds) for key, vector in zip(keys, vectors)}
        return vectors
