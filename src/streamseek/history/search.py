"""Past moments that show a query, merged into segments."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from streamseek.history.index import MomentIndex, Scope
from streamseek.history.moments import Moment, MomentStore, vectors_of
from streamseek.search.queries.calibration import Calibration
from streamseek.search.queries.probes import MATCH, Probe, Probes
from streamseek.search.segments import edge_of

LONGEST_MOMENT_SECONDS = 600.0  # and so how far before `since` a search has to look
SHORTLIST = 1000  # moments that are scored exactly. More misses fewer, and takes longer
JOINING_SECONDS = 1.0  # moments further apart are separate segments
MOST_NEIGHBOURS = 500  # by which a segment grows on each side. This bounds a search's time


@dataclass(frozen=True)
class PastSegment:
    stream: str
    zone: str | None
    start: float
    end: float
    score: float
    match: bool
    moment: int  # its best
    has_picture: bool = True  # false once the size cap has taken that moment's


class MomentSearch:
    def __init__(self, store: MomentStore, calibration: Calibration) -> None:
        self.store = store
        self.index = MomentIndex(store)
        self._calibration = calibration

    def search(self, probe: Probe, scope: Scope, limit: int) -> list[PastSegment]:
        """Best first. Matches come first, and then the nearest misses."""
        directions = [self._calibration.search_direction(term) for term in probe.wanted]
        moments = self.select(directions, max(SHORTLIST, 5 * limit), scope)
        probes = Probes([probe])
        scores = self.scores(probes, moments)
        found = []
        spans = dict[str, list[tuple[float, float]]]()
        for at in np.argsort(-scores, kind="stable"):
            peak = moments[at]
            score = float(scores[at])
            taken = spans.setdefault(peak.stream, [])
            if any(_overlap(peak, *span) for span in taken):
                continue
            sides = (self._run(peak, later, probes, score, scope, taken) for later in (False, True))
            run = [peak, *itertools.chain(*sides)]
            start = min(moment.started_at for moment in run)
            end = max(moment.ended_at for moment in run)
            taken.append((max(start, scope.since), min(end, scope.until)))
            found.append(PastSegment(peak.stream, peak.zone or None, *taken[-1], score, score >= MATCH, peak.id))
            if len(found) == limit:
                break
        return found

    def select(self, directions: list[np.ndarray], count: int, scope: Scope) -> list[Moment]:
        self.index.catch_up()
        # A moment that began before `since` may reach past it, so those get a shortlist of their own.
        earlier = replace(scope, since=scope.since - LONGEST_MOMENT_SECONDS, until=scope.since)
        ids = self.index.shortlist(directions, count, scope) + self.index.shortlist(directions, count // 4, earlier)
        return [moment for moment in self.store.with_ids(ids) if moment.ended_at >= scope.since]

    def scores(self, probes: Probes, moments: list[Moment]) -> np.ndarray:
        parts = [np.zeros(0)]
        for start in range(0, len(moments), SHORTLIST):
            vectors = vectors_of(moments[start : start + SHORTLIST])
            things = None if probes.needs_things else vectors[:, :0]
            parts.append(probes.scores(self._calibration.scenes(vectors, things))[:, 0])
        return np.concatenate(parts)

    def _run(
        self, peak: Moment, later: bool, probes: Probes, score: float, scope: Scope, taken: list[tuple[float, float]]
    ) -> Iterator[Moment]:
        """The moments on one side of a peak for which the view went on showing the query."""
        # A miss is not widened much: nearly everything scores as well as a poor peak.
        last = peak
        left = MOST_NEIGHBOURS if score >= MATCH else 4
        for batch in self.store.neighbours(peak, later):
            for moment, own in zip(batch, self.scores(probes, batch)):
                gap = moment.started_at - last.ended_at if later else last.started_at - moment.ended_at
                outside = moment.ended_at < scope.since or moment.started_at > scope.until
                if (
                    own < edge_of(score)
                    or abs(gap) > JOINING_SECONDS
                    or outside
                    or any(_overlap(moment, *span) for span in taken)
                ):
                    return
                yield (last := moment)
            if (left := left - len(batch)) <= 0:
                return


def _overlap(moment: Moment, start: float, end: float) -> bool:
    """Moments that only touch the span do not count, unless they have no length."""
    return (moment.started_at < end and start < moment.ended_at) or start <= moment.started_at == moment.ended_at <= end
