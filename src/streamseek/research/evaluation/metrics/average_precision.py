"""AP: the mean, over the relevant items, of the precision among all that score at least as high."""

import numpy as np


def average_precision(scores: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """Ranks the rows, for each column. Tied items share the precision at the end of their tie."""
    order = np.argsort(-np.ascontiguousarray(scores.T), axis=1)
    ranked, hits = (np.take_along_axis(array.T, order, axis=1) for array in (scores, relevant))
    count = len(scores)
    tie_ends = np.where(np.diff(ranked, axis=1, append=np.nan) != 0, np.arange(count), count)
    last = np.minimum.accumulate(tie_ends[:, ::-1], axis=1)[:, ::-1]
    precision = np.take_along_axis(hits.cumsum(axis=1), last, axis=1) / (last + 1)
    total = hits.sum(axis=1)
    return (precision * hits).sum(axis=1) / np.where(total, total, np.nan)
