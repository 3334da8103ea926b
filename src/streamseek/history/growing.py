"""From the best moments to segments: how long each view went on showing the query, for a bounded amount of work."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from streamseek.history.moments import Moment, MomentStore, Neighbour, Scope
from streamseek.history.past_segment import PastSegment
from streamseek.search.queries.probes import MATCH
from streamseek.search.segments import edge_of, end_of

FIRST_NEIGHBOURS = 4  # and all that a miss grows by, since nearly everything scores as well as a poor peak
MOST_NEIGHBOURS = 600  # by which a segment grows on each side
# A search scores so many neighbours one by one. Further on, it takes steps that grow by a third, and may miss a break.
EXACT_NEIGHBOURS = 600
LADDER = np.unique(np.geomspace(1, MOST_NEIGHBOURS, 24).astype(int)).tolist()
GROWN_AT_ONCE = 20  # segments, which bounds the memory

type Span = tuple[float, float]
type Side = Generator[list[int], np.ndarray, Span]  # yields ids, is sent their scores, and returns its last moment's


class Growth:
    """For one search. Scoring costs much for each call, so many segments grow at once."""

    def __init__(
        self, store: MomentStore, scores_of: Callable[[list[Moment]], np.ndarray], scope: Scope, longest_gap: float
    ) -> None:
        self._store = store
        self._scores_of = scores_of
        self._scope = scope
        self._longest_gap = longest_gap
        self._taken: dict[str, list[Span]] = defaultdict(list)
        self._exact_left = EXACT_NEIGHBOURS

    def segments(self, moments: list[Moment], limit: int) -> list[PastSegment]:
        """Around the best of these, best first. Those of one stream never overlap."""
        scores = self._scores_of(moments)
        order = np.argsort(-scores, kind="stable").tolist()
        found: dict[int, PastSegment] = {}
        waiting = iter(order)
        front: list[int] = []
        while front := self._free(moments, front, waiting, min(limit - len(found), GROWN_AT_ONCE)):
            # A segment may take in its stream's lesser peaks, so those wait.
            peaks = list({moments[at].stream: at for at in reversed(front)}.values())
            front = [at for at in front if at not in peaks]
            sides = [self._side(moments[at], float(scores[at]), later) for at in peaks for later in (False, True)]
            reached = self._together(sides)
            for at, (start, _), (_, end) in zip(peaks, reached[::2], reached[1::2]):
                peak, score = moments[at], float(scores[at])
                span = max(start, self._scope.since), min(end, self._scope.until)
                self._taken[peak.stream].append(span)
                found[at] = PastSegment(peak.stream, peak.zone or None, *span, score, score >= MATCH, peak.id)
        return [found[at] for at in order if at in found]

    def _free(self, moments: list[Moment], front: list[int], waiting: Iterator[int], count: int) -> list[int]:
        """The first so many that are in no segment yet."""

        def is_free(at: int) -> bool:
            moment = moments[at]
            return not any(_overlap(moment.started_at, moment.ended_at, *span) for span in self._taken[moment.stream])

        return list(itertools.islice(filter(is_free, itertools.chain(front, waiting)), count))

    def _together(self, sides: list[Side]) -> list[Span]:
        reached: dict[Side, Span] = {}
        asked: dict[Side, list[int]] = {}
        scores: dict[int, float] = {}
        while len(reached) < len(sides):
            for side in sides:
                try:
                    if side in asked:  # a moment that has gone meanwhile ends it
                        asked[side] = side.send(np.array([scores.get(id, -1) for id in asked.pop(side)]))
                    elif side not in reached:
                        asked[side] = next(side)
                except StopIteration as end:
                    reached[side] = end.value
            if asked:
                moments = self._store.with_ids([id for ids in asked.values() for id in ids])
                scores = dict(zip((moment.id for moment in moments), self._scores_of(moments).tolist()))
        return [reached[side] for side in sides]

    def _side(self, peak: Moment, score: float, later: bool) -> Side:
        last = reached = peak.id, peak.started_at, peak.ended_at
        left = MOST_NEIGHBOURS if score >= MATCH else FIRST_NEIGHBOURS
        batch = FIRST_NEIGHBOURS
        while left:
            is_exact = batch == FIRST_NEIGHBOURS or batch <= self._exact_left
            count = min(batch, left) if is_exact else left
            ahead = self._unbroken(peak.stream, last, self._store.neighbours(peak, last, later, count), later)
            if not ahead:
                break
            left = left if len(ahead) == count else len(ahead)
            places = range(len(ahead)) if is_exact else _ladder(len(ahead))
            self._exact_left -= len(places)
            scores = yield [ahead[place][0] for place in places]
            passed = 0
            for place, own in zip(places, scores.tolist()):
                if own < edge_of(score):
                    left = place  # the end lies in what the last step left out
                    break
                last = ahead[place]
                reached = last if own >= end_of(score) else reached
                passed = place + 1
            left -= passed
            batch *= 3
        return reached[1:]

    def _unbroken(self, stream: str, last: Neighbour, ahead: list[Neighbour], later: bool) -> list[Neighbour]:
        """Up to a gap in time, the end of the scope, or another segment."""
        _, starts, ends = np.array([last, *ahead]).T
        gaps = starts[1:] - ends[:-1] if later else starts[:-1] - ends[1:]
        starts, ends = starts[1:], ends[1:]
        stops = (np.abs(gaps) > self._longest_gap) | (ends < self._scope.since) | (starts > self._scope.until)
        if taken := self._taken[stream]:
            stops |= _overlap(starts, ends, *np.array(taken).T[..., None]).any(axis=0)
        return ahead[: stops.argmax()] if stops.any() else ahead


def _ladder(count: int) -> list[int]:
    """Places among so many, ever further apart, and the last."""
    return [distance - 1 for distance in LADDER if distance < count] + [count - 1]


def _overlap(started: Any, ended: Any, start: Any, end: Any) -> Any:
    """Of numbers or arrays. Moments that only touch the span do not count, unless they have no length."""
    return ((started < end) & (start < ended)) | ((start <= started) & (started == ended) & (ended <= end))
