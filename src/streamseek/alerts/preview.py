"""What a watch would have done: the live trigger rules, replayed over stored moments."""

import itertools
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from streamseek.alerts.subject_preview import replay_subjects
from streamseek.alerts.triggers import GONE_SECONDS, UNKNOWN_SECONDS, Rules, Triggers, rules_of
from streamseek.alerts.watch import Watch
from streamseek.common.times import When
from streamseek.history.history import History
from streamseek.history.moments import Moment
from streamseek.history.search import JOINING_SECONDS, PastSegment
from streamseek.ingest.pictures import Box
from streamseek.search.queries.probes import Probe

PREVIEWED_MOMENTS = 20_000  # the newest; more reach further back, and take longer
LISTED_ALERTS = 100

Scored = tuple[Moment, float, bool]  # and whether its score is from scenery


@dataclass(frozen=True)
class Preview:
    count: int  # how often the watch would have fired
    since: float | None  # how far back that goes: at most 20,000 moments; None without any history
    alerts: list[PastSegment]  # the newest hundred
    count_without_verdicts: int  # the same as `count` for a watch that has none


@dataclass(frozen=True)
class Stretch:
    """Consecutive moments between the same two thresholds, which the triggers cannot tell apart."""

    start: float
    end: float
    score: float
    best: Moment
    is_scenery: bool = False


def preview(history: History, watch: Watch, zones: Mapping[str, Mapping[str, Box]], since: When) -> Preview:
    """`zones` are each stream's."""
    assert watch.probe and watch.untaught_probe
    spec = watch.spec
    scope = history.scope(watch.selection, since, None)
    if spec.follows_subjects:
        scope = replace(scope, zones={""})
    moments = history.newest_moments(scope, PREVIEWED_MOMENTS)

    def alerts_of(probe: Probe) -> list[PastSegment]:
        if watch.somebody:
            return replay_subjects(moments, spec, probe, watch.somebody, zones, history.profile)
        scores, scenery = history.scores_and_scenery(probe, moments)
        return replay_watch(moments, scores, rules_of([spec], [probe]), spec.allows, scenery)

    found = alerts_of(watch.probe)
    untaught = alerts_of(watch.untaught_probe) if watch.verdict_count else found
    earliest = max(min(moment.started_at for moment in moments), scope.since) if moments else None
    listed = found[:LISTED_ALERTS] if watch.somebody else history.with_boxes(watch.probe, found[:LISTED_ALERTS])
    return Preview(len(found), earliest, history.with_pictures_known(listed), len(untaught))


def replay_watch(
    moments: list[Moment], scores: np.ndarray, rules: Rules, allowed: Callable[[float], bool], scenery: np.ndarray
) -> list[PastSegment]:
    """Newest first. Happenings in several zones of a stream at once count as one."""
    scored = sorted(zip(moments, scores.tolist(), scenery.tolist()), key=lambda each: (*_view(each), each[0].id))
    found: list[PastSegment] = []
    for _, view in itertools.groupby(scored, _view):
        found += _happenings(_stretches(list(view), rules), rules, allowed)
    found.sort(key=lambda segment: (segment.stream, segment.start))
    distinct: list[PastSegment] = []
    for segment in found:
        if not distinct or distinct[-1].stream != segment.stream or distinct[-1].end < segment.start:
            distinct.append(segment)
    return sorted(distinct, key=lambda segment: -segment.start)


def _view(scored: Scored) -> tuple[str, str]:
    return scored[0].stream, scored[0].zone


def _stretches(view: list[Scored], rules: Rules) -> list[Stretch]:
    thresholds = rules.thresholds()[:, 0].tolist()
    stretches: list[Stretch] = []
    for moment, score, is_scenery in view:
        last = stretches[-1] if stretches else None
        if last and moment.started_at - last.end > JOINING_SECONDS:
            stretches.append(Stretch(last.end, moment.started_at, -1, moment))
        elif last and bisect(thresholds, last.score) == bisect(thresholds, score):
            best = max((last.score, last.best), (score, moment))
            stretches[-1] = Stretch(last.start, moment.ended_at, *best, last.is_scenery and is_scenery)
            continue
        stretches.append(Stretch(moment.started_at, moment.ended_at, score, moment, is_scenery))
    return stretches


def _happenings(stretches: list[Stretch], rules: Rules, allowed: Callable[[float], bool]) -> Iterator[PastSegment]:
    triggers = Triggers()
    first = None
    triggers.rearrange([None])
    after = Stretch(stretches[-1].end, stretches[-1].end + UNKNOWN_SECONDS + GONE_SECONDS, -1, stretches[-1].best)
    frames = itertools.count()
    for stretch in (*stretches, after):
        # The last look of a stretch lies a little before the first look of the next.
        for now in (stretch.start, max(stretch.start, stretch.end - 0.1)):
            pair = np.full((1, 1), stretch.score), np.full((1, 1), now), np.full((1, 1), next(frames))
            started, ended = triggers.step(rules, *pair, np.array([allowed(now)]), now, scenery=stretch.is_scenery)
            if ended.any() and first:
                best = first.best
                yield PastSegment(best.stream, best.zone or None, *triggers.span(0, 0), first.score, True, best.id)
            first = stretch if started.any() else first
