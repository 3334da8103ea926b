"""AP among concurrent streams, averaged in the order of each paper."""

import numpy as np

from streamseek.research.evaluation.metrics import mean_of_defined
from streamseek.research.evaluation.metrics.average_precision import average_precision


def precision_table(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """AP for each time and query; NaN where no stream is relevant."""
    return np.stack([average_precision(*step) for step in zip(scores, truth)])


def tap(table: np.ndarray) -> float:
    """2016: Σₜ APₜ·yₜ / Σₜ yₜ for each query, where yₜ says that some stream is relevant; then the mean of those."""
    return float(mean_of_defined(mean_of_defined(table, axis=0)))


def mean_map_over_time(table: np.ndarray) -> float:
    """2017: the mean over queries at each time; then the mean of those."""
    return float(mean_of_defined(mean_of_defined(table, axis=1)))
