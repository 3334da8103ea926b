"""Stored moments as what queries are scored against."""

from collections.abc import Sequence

import numpy as np

from streamseek.analysers.parts import is_subject
from streamseek.common.arrays import starts_of, unit
from streamseek.history.moments import Moment, vectors_of
from streamseek.history.stored_parts import headers_of, parts_of
from streamseek.models.descriptions import evidence_of
from streamseek.models.profile import ModelProfile
from streamseek.search.queries.scenes import Scenes

REGION_WEIGHT = 0.3  # in a moment's summary, where the whole view and each subject have 1


def scenes_of(moments: Sequence[Moment], profile: ModelProfile) -> Scenes:
    """Evidence that another calibration made, or that was never stored, is worked out anew."""
    vectors = vectors_of(moments)
    headers = headers_of([moment.parts for moment in moments])
    evidence = headers["evidence"].copy()
    if not profile.calibration:
        return Scenes.of(vectors, evidence)
    is_stale = headers["digest"] != profile.calibration.digest
    evidence[is_stale] = evidence_of(vectors[is_stale], profile)
    return Scenes.of_joined(vectors, evidence, *stored_parts_of(moments, profile))


def stored_parts_of(moments: Sequence[Moment], profile: ModelProfile) -> tuple[np.ndarray, np.ndarray]:
    """All their parts in a row, and how many each has. The profile has to have a calibration."""
    assert profile.calibration
    stored = [moment.parts for moment in moments]
    parts, counts = parts_of(stored, len(moments[0].vector))
    is_stale = (headers_of(stored)["digest"] != profile.calibration.digest).repeat(counts)
    parts["evidence"][is_stale] = evidence_of(parts["vector"][is_stale], profile)
    return parts, counts


def summaries_of(moments: Sequence[Moment]) -> np.ndarray:
    """One vector for each, with something of all its parts, by which it is shortlisted."""
    vectors = vectors_of(moments)
    parts, counts = parts_of([moment.parts for moment in moments], vectors.shape[1])
    if len(parts):
        weights = np.where(is_subject(parts), np.float32(1), np.float32(REGION_WEIGHT))
        has_parts = counts > 0
        starts = starts_of(counts)[has_parts]
        weighted = weights[:, None] * parts["vector"]
        sums = np.add.reduceat(weighted, starts)
        vectors[has_parts] += sums
    return unit(vectors)
