"""A query's score over time, for each of a few streams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from streamseek.history.moments import Moment
from streamseek.history.past_segment import PastSegment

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
    timeline = Timeline(stream, [None] * (len(edges) - 1), [None] * (len(edges) - 1))
    own = [(round(score, 3), moment) for score, moment in zip(scores.tolist(), moments) if moment.stream == stream]
    own.sort()
    for (score, moment), steps in zip(own, _steps_of([(each.started_at, each.ended_at) for _, each in own], edges)):
        timeline.scores[steps] = [score] * (steps.stop - steps.start)
        timeline.moments[steps] = [moment.id] * (steps.stop - steps.start)
    return timeline


def with_stretches(timeline: Timeline, stretches: Sequence[PastSegment], edges: np.ndarray) -> Timeline:
    """Its own stream's are drawn over it."""
    scores = list(timeline.scores)
    own = sorted((each for each in stretches if each.stream == timeline.stream), key=lambda each: each.score)
    for stretch, steps in zip(own, _steps_of([(each.start, each.end) for each in own], edges)):
        scores[steps] = [round(stretch.score, 3)] * (steps.stop - steps.start)
    return replace(timeline, scores=scores)


def _steps_of(spans: list[tuple[float, float]], edges: np.ndarray) -> list[slice]:
    firsts = np.searchsorted(edges[1:-1], [start for start, _ in spans], "right").tolist()
    lasts = np.searchsorted(edges[1:-1], [end for _, end in spans]).tolist()
    return [slice(first, max(first, last) + 1) for first, last in zip(firsts, lasts)]
