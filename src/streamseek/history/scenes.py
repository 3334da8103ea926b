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
    stored = [moment.parts for moment in moments]
    headers = headers_of(stored)
    evidence = headers["evidence"].copy()
    if not profile.calibration:
        return Scenes.of(vectors, evidence)
    parts, counts = parts_of(stored, vectors.shape[1])
    is_stale = headers["digest"] != profile.calibration.digest
    evidence[is_stale] = evidence_of(vectors[is_stale], profile)
    stale_parts = is_stale.repeat(counts)
    parts["evidence"][stale_parts] = evidence_of(parts["vector"][stale_parts], profile)
    return Scenes.of_joined(vectors, evidence, parts, counts)


def summaries_of(moments: Sequence[Moment]) -> np.ndarray:
    """One vector for each, with something of all its parts, by which it is shortlisted."""
    vectors = vectors_of(moments)
    parts, counts = parts_of([moment.parts for moment in moments], vectors.shape[1])
    if len(parts):
        weights = np.where(is_subject(parts), np.float32(1), np.float32(REGION_WEIGHT))
        starts = starts_of(counts)[counts > 0]
        vectors[counts > 0] += np.add.reduceat(weights[:, None] * parts["vector"], starts)
    return unit(vectors)
