"""A query's score over time, for each of a few streams."""

from dataclasses import dataclass

import numpy as np

from streamseek.history.moments import Moment

SCORED_MOMENTS = 4000  # about. More misses fewer peaks in a long time, and takes longer


@dataclass(frozen=True)
class Timeline:
    """One value for each equal step of time. None where the stream has no history."""

    stream: str
    scores: list[float | None]  # the highest in that step
    moments: list[int | None]  # that those are of


@dataclass(frozen=True)
class Timelines:
    since: float
    until: float
    timelines: list[Timeline]


def timeline_of(stream: str, moments: list[Moment], scores: np.ndarray, edges: np.ndarray) -> Timeline:
    """`edges` bound the steps."""
    best: list[float | None] = [None] * (len(edges) - 1)
    sources: list[int | None] = [None] * len(best)
    own = [(round(score, 3), moment) for score, moment in zip(scores.tolist(), moments) if moment.stream == stream]
    own.sort()
    firsts = np.searchsorted(edges[1:-1], [moment.started_at for _, moment in own], "right").tolist()
    lasts = np.searchsorted(edges[1:-1], [moment.ended_at for _, moment in own]).tolist()
    for (score, moment), first, last in zip(own, firsts, lasts):
        count = max(last - first, 0) + 1
        best[first : first + count] = [score] * count
        sources[first : first + count] = [moment.id] * count
    return Timeline(stream, best, sources)
