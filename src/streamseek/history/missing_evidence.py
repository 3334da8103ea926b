"""Stores the evidence that a moment lacks, as those of format 1 do, so that no search has to work it out again."""

import numpy as np

from streamseek.analysers.parts import part_type
from streamseek.history.moments import MomentStore, vectors_of
from streamseek.history.stored_parts import to_bytes
from streamseek.ingest.pictures import WHOLE
from streamseek.models.descriptions import evidence_of
from streamseek.models.profile import ModelProfile

COMPLETED_AT_ONCE = 1000  # moments. More finishes sooner, and takes more from live search meanwhile


def add_missing_evidence(store: MomentStore, profile: ModelProfile) -> bool:
    """To the newest few that have none. False if there were none."""
    if not profile.calibration or not (moments := store.without_parts(COMPLETED_AT_ONCE)):
        return False
    vectors = vectors_of(moments)
    no_parts = np.zeros(0, part_type(vectors.shape[1]))
    headers = (to_bytes(profile.calibration.digest, WHOLE, each, no_parts) for each in evidence_of(vectors, profile))
    store.add_parts({moment.id: header for moment, header in zip(moments, headers)})
    return True
