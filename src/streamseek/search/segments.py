"""From a score over time to the stretches that show a query."""

import numpy as np

from streamseek.search.queries.probes import MATCH

EDGE = 0.2  # lower joins more neighbours


def edge_of(peak: float) -> float:
    """A stretch goes on through a dip that stays above this."""
    return min(EDGE, peak / 2)


def end_of(peak: float) -> float:
    """A stretch starts and ends above this, or an empty scene that scores a little would belong to it."""
    return peak / 2


def segments(scores: np.ndarray) -> list[tuple[int, int, float]]:
    """The start, exclusive end and peak of each stretch that matches, best first; or else of the best one."""
    peak = float(scores.max())
    edges = np.flatnonzero(np.diff(scores >= edge_of(peak), prepend=False, append=False))
    found = [_trimmed(scores[start:end], int(start)) for start, end in edges.reshape(-1, 2)]
    return sorted((stretch for stretch in found if stretch[2] >= min(MATCH, peak)), key=lambda stretch: -stretch[2])


def _trimmed(scores: np.ndarray, start: int) -> tuple[int, int, float]:
    peak = float(scores.max())
    high = np.flatnonzero(scores >= end_of(peak)).tolist()
    return start + high[0], start + high[-1] + 1, peak
