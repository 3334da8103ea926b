"""When one subject is a happening: it has arrived, or it has been left. Each trigger is of one watch on one stream."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamseek.alerts.triggers import UNKNOWN_SECONDS, rules_of
from streamseek.analysers.subjects.subject import Origin, area, gap_between, shared_area
from streamseek.config.specs import WatchRule
from streamseek.ingest.pictures import Box
from streamseek.search.queries.probes import MATCH, Probe, Probes
from streamseek.search.queries.scenes import Kind, Scenes

SOMEBODY = "a person"
GONE_SECONDS = 3.0  # missing for this long ends an arrival
PARKED_SECONDS = 10.0  # and so does resting for this long
FORGOTTEN_SECONDS = 120.0
INSISTENT_LOOKS = 5  # for a score that matches and is not likely, as a shadow's may be
MOST_DOUBT = 3  # looks. Someone who was seen to be a person, and passes a parked car, has to look like a car so often
BESIDE = 0.5  # of the larger one's size
SAME_PLACE = 0.5  # of the smaller box
TAKEN_SECONDS = 30.0  # missing for this long ends what was left, since people stand in front of it
IN_ZONE = 0.3  # of its box


class SeenSubject(NamedTuple):
    number: int
    box: Box
    origin: Origin
    stands_out: bool
    calm_seconds: float
    is_person: bool
    vector: np.ndarray
    score: float = 0.0
    zone: str | None = None
    is_inside: bool = True  # one of the watch's zones, if it has any


@dataclass(eq=False)
class Happening:
    subject: SeenSubject  # as last seen
    since: float
    seen_at: float
    is_present: bool = True  # in the newest look
    is_open: bool = False
    is_spent: bool = False  # it has had its alert, or its chance of one
    votes: int = 0  # looks that fit, less those that showed a person instead
    is_attended: bool = False


def seen_subjects(parts: np.ndarray, probes: Probes) -> tuple[list[SeenSubject], np.ndarray]:
    """Each subject is scored by itself. The first probe has to be `SOMEBODY`'s. Also gives a row of scores for each."""
    if not len(parts):
        return [], np.zeros((0, len(probes)))
    scores = probes.scores(Scenes.of_lone_parts(parts["vector"], parts["evidence"], np.full(len(parts), Kind.SUBJECT)))
    facts = zip(*(parts[name].tolist() for name in ("subject", "box", "origin", "stands_out", "calm_seconds")))
    subjects = [
        SeenSubject(number, tuple(box), Origin(origin), stands_out, calm_seconds, is_person, vector)
        for (number, box, origin, stands_out, calm_seconds), is_person, vector in zip(
            facts, (scores[:, 0] >= MATCH).tolist(), parts["vector"]
        )
    ]
    return subjects, scores


def zones_of(rule: WatchRule, zones: Mapping[str, Box]) -> dict[str, Box] | None:
    """Those of a stream's zones that the watch names. None if it watches the whole frame."""
    return {name: box for name, box in zones.items() if name in rule.zones} if rule.zones else None


def for_watch(subject: SeenSubject, score: float, zones: Mapping[str, Box] | None) -> SeenSubject:
    """Zones are judged on the whole frame's subjects, since a subject can fill a zone's own view."""
    if zones is None:
        return subject._replace(score=score)
    box = subject.box
    shares = {name: shared_area(box, zone) / min(area(box), area(zone)) for name, zone in zones.items()}
    zone = max(shares, key=shares.__getitem__, default=None)
    is_inside = zone is not None and shares[zone] >= IN_ZONE
    return subject._replace(score=score, zone=zone if is_inside else None, is_inside=is_inside)


class SubjectTrigger(ABC):
    """Give it each look with `see`, and call `step` after that and whenever time has passed."""

    def __init__(self, rule: WatchRule, probe: Probe) -> None:
        self.happenings: list[Happening] = []
        self._looked_at = -math.inf
        self._quiet_until = -math.inf
        self.follow(rule, probe)

    def follow(self, rule: WatchRule, probe: Probe) -> None:
        self._rule = rule
        self._is_rare = probe.is_rare
        _, self._stay, self._enter, self._likely, _ = rules_of([rule], [probe]).thresholds()[:, 0].tolist()

    def see(self, subjects: list[SeenSubject], seconds: float) -> None:
        for happening in self.happenings:
            happening.is_present = False
        self._looked_at = seconds
        for subject in subjects:
            if subject.is_inside:
                self._see(subject, subjects, seconds)

    def step(self, now: float, allowed: bool) -> tuple[list[Happening], list[Happening]]:
        """Those that start and those that end now."""
        is_unknown = now - self._looked_at > UNKNOWN_SECONDS
        ended = [each for each in self.happenings if each.is_open and (is_unknown or self._is_over(each, now))]
        for happening in ended:
            happening.is_open = False
            self._quiet_until = now + self._rule.cooldown_seconds
        due = [each for each in self.happenings if each.is_present and not each.is_spent and self._is_due(each, now)]
        for happening in [] if is_unknown else due:
            happening.is_spent = True
            happening.is_open = allowed and now >= self._quiet_until
        self.happenings = [each for each in self.happenings if each.is_open or self._is_kept(each, now)]
        return [each for each in due if each.is_open], ended

    def overlook(self, subjects: list[SeenSubject], seconds: float) -> None:
        """The last look before the watch began."""
        self.see(subjects, seconds)

    @abstractmethod
    def _see(self, subject: SeenSubject, others: list[SeenSubject], seconds: float) -> None: ...

    @abstractmethod
    def _is_due(self, happening: Happening, now: float) -> bool: ...

    @abstractmethod
    def _is_over(self, happening: Happening, now: float) -> bool: ...

    @abstractmethod
    def _is_kept(self, happening: Happening, now: float) -> bool: ...


class Arrivals(SubjectTrigger):
    """A happening is a subject, by its number."""

    def overlook(self, subjects: list[SeenSubject], seconds: float) -> None:
        there = (each for each in subjects if each.origin is Origin.ARRIVED and each.is_inside)
        self.happenings += [Happening(each, seconds, seconds, is_spent=True) for each in there]

    def _see(self, subject: SeenSubject, others: list[SeenSubject], seconds: float) -> None:
        happening = next((each for each in self.happenings if each.subject.number == subject.number), None)
        if not happening:
            self.happenings.append(happening := Happening(subject, seconds, seconds))
        happening.subject = subject
        happening.seen_at = seconds
        happening.is_present = True
        if happening.is_spent or not subject.stands_out:
            return
        if subject.score >= self._enter:
            happening.since = happening.since if happening.votes > 0 else seconds
            happening.votes += 1
        else:
            happening.votes = max(min(happening.votes, 0) - subject.is_person, -MOST_DOUBT)

    def _is_due(self, happening: Happening, now: float) -> bool:
        subject = happening.subject
        is_new = subject.origin is Origin.ARRIVED and subject.calm_seconds < PARKED_SECONDS + self._rule.needed_seconds
        # As for `appears`, one look does for a common thing, and a rare one is more often a fluke.
        is_sure = happening.votes >= (1 + self._is_rare if subject.score >= self._likely else INSISTENT_LOOKS)
        return is_new and subject.stands_out and is_sure and now - happening.since >= self._rule.needed_seconds

    def _is_over(self, happening: Happening, now: float) -> bool:
        if happening.is_present:
            return happening.subject.calm_seconds >= PARKED_SECONDS
        return now - happening.seen_at > GONE_SECONDS

    def _is_kept(self, happening: Happening, now: float) -> bool:
        return now - happening.seen_at < FORGOTTEN_SECONDS


class LeftThings(SubjectTrigger):
    """A happening is a place, since whoever passes a thing takes its number along for a while."""

    def _see(self, subject: SeenSubject, others: list[SeenSubject], seconds: float) -> None:
        happening = next((each for each in self.happenings if _is_same_place(each.subject.box, subject.box)), None)
        if happening and happening.is_spent:
            if subject.score >= self._stay:
                # The box stays, or the place would follow whoever carries the thing off.
                happening.subject = subject if subject.calm_seconds else happening.subject
                happening.seen_at = seconds
                happening.is_present = True
            return
        if subject.origin is Origin.UNKNOWN or not subject.stands_out or subject.score < self._enter:
            return
        if not happening:
            self.happenings.append(happening := Happening(subject, -math.inf, seconds))
        happening.subject = subject
        happening.seen_at = seconds
        happening.is_present = True
        happening.since = max(happening.since, seconds - subject.calm_seconds)
        # Looks at a still view are far apart, and the time since the last counts as alone only if that one was.
        is_attended = any(each.is_person and gap_between(each.box, subject.box) < BESIDE for each in others)
        if is_attended or happening.is_attended:
            happening.since = seconds
        happening.is_attended = is_attended

    def _is_due(self, happening: Happening, now: float) -> bool:
        is_alone = not happening.is_attended and happening.subject.calm_seconds > 0
        return is_alone and now - happening.since >= self._rule.needed_seconds

    def _is_over(self, happening: Happening, now: float) -> bool:
        return not happening.is_present and now - happening.seen_at > TAKEN_SECONDS

    def _is_kept(self, happening: Happening, now: float) -> bool:
        return not self._is_over(happening, now)


def trigger_for(rule: WatchRule, probe: Probe) -> SubjectTrigger:
    return (Arrivals if rule.kind == "arrives" else LeftThings)(rule, probe)


def _is_same_place(one: Box, other: Box) -> bool:
    return shared_area(one, other) > SAME_PLACE * min(area(one), area(other))
