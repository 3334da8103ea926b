"""What a score is worth between a cut and the look that follows it."""

import numpy as np

from streamseek.search.queries.probes import MATCH

# The old picture says less after a cut, though a third of cuts stay on the same subject.
CUT_DISCOUNT = 0.7


def demoted(scores: np.ndarray, cut_likelihoods: np.ndarray) -> np.ndarray:
    """For ranking. A match sinks towards `MATCH` and never below it: only a look changes what matches."""
    floor = np.where(scores >= MATCH, np.float32(MATCH), np.minimum(scores, 0))
    return scores - (scores - floor) * (CUT_DISCOUNT * cut_likelihoods)
