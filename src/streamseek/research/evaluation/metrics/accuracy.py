"""Classification accuracy against the share of each video seen."""

import math
from collections.abc import Sequence

import numpy as np


def is_right(scores: Sequence[np.ndarray], labels: np.ndarray, share: float = 1.0, whole: bool = True) -> np.ndarray:
    """For each video, whether its best query is one of its `labels` (a row of booleans) after `share` of it.

    With `whole`, a query's score is its maximum so far (equation 8); without, its latest.
    """
    seen = (own[: max(math.ceil(share * len(own) - 1e-9), 1)] for own in scores)
    guesses = ((part.max(axis=0) if whole else part[-1]).argmax() for part in seen)
    return np.array([row[guess] for guess, row in zip(guesses, labels)])
