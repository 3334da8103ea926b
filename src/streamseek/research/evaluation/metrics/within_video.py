"""mAP within a video: AP over a video's own time axis, for each query, averaged over the videos that show it."""

from collections.abc import Sequence

import numpy as np

from streamseek.research.evaluation.metrics import mean_of_defined
from streamseek.research.evaluation.metrics.average_precision import average_precision


def within_video_precision(scores: Sequence[np.ndarray], truth: Sequence[np.ndarray]) -> np.ndarray:
    """For each query. Each video's arrays have the axes time and query."""
    table = np.full((len(scores), scores[0].shape[1]), np.nan)
    for row, own_scores, own_truth in zip(table, scores, truth):
        if (shown := own_truth.any(axis=0)).any():
            row[shown] = average_precision(own_scores[:, shown], own_truth[:, shown])
    return mean_of_defined(table, axis=0)
