"""ZP (equation 10): (g₊ + r₊) / Σₜ yₜ.

r₊ counts the steps that stay on a relevant stream, and g₊ those that leave an irrelevant stream, or
none, for a relevant one. Leaving a stream that is still relevant earns nothing.
"""

import numpy as np

from streamseek.search.following import NOTHING


def zap_precision(shown: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each query, given the stream that was shown at each time."""

    def relevant(streams: np.ndarray) -> np.ndarray:
        return np.take_along_axis(truth, streams[:, None], axis=1)[:, 0] & (streams != NOTHING)

    before = np.concatenate([np.full_like(shown[:1], NOTHING), shown[:-1]])
    good = relevant(shown) & ((shown == before) | ~relevant(before))
    possible = truth.any(axis=1).sum(axis=0)
    return good.sum(axis=0) / np.where(possible, possible, np.nan)
