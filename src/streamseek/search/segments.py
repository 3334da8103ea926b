"""From a score over time to the stretches that show a query."""

import numpy as np

from streamseek.search.queries.probes import MATCH

EDGE = 0.2  # lower gives longer stretches, and joins neighbours


def edge_of(peak: float) -> float:
    """A stretch lasts for as long as the score stays above this."""
    return min(EDGE, peak / 2)


def segments(scores: np.ndarray) -> list[tuple[int, int, float]]:
    """The start, exclusive end and peak of each stretch that matches, best first; or else of the best one."""
    peak = float(scores.max())
    edges = np.flatnonzero(np.diff(scores >= edge_of(peak), prepend=False, append=False))
    found = [(int(start), int(end), float(scores[start:end].max())) for start, end in edges.reshape(-1, 2)]
    return sorted((stretch for stretch in found if stretch[2] >= min(MATCH, peak)), key=lambda stretch: -stretch[2])
