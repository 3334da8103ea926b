"""`arrives` and `left`, on made-up subjects and on real cameras."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cameras import looks_at

from streamseek.alerts.subject_triggers import SOMEBODY, SeenSubject, for_watch, seen_subjects, trigger_for
from streamseek.analysers.parts import is_subject
from streamseek.analysers.subjects.subject import Origin
from streamseek.config.settings import Method
from streamseek.config.specs import WatchRule
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import Probe, Probes
from streamseek.search.queries.query import Query

CAR = SeenSubject(1, (0.1, 0.4, 0.3, 0.6), Origin.ARRIVED, True, 0, False, np.zeros(1), score=0.9)
BAG = CAR._replace(number=2, origin=Origin.PUT_DOWN)
OWNER = CAR._replace(number=3, box=(0.3, 0.2, 0.4, 0.6), is_person=True, score=0.01)


def events(kind, looks, allowed=lambda second: True, **rule):
    """From a look a second: each start and end, with its second and its subject's number."""
    trigger = trigger_for(WatchRule(kind=kind, query="it", **rule), Probe(()))
    found = []
    for second, subjects in enumerate(looks):
        trigger.see(subjects, second)
        for event, happenings in zip(("start", "end"), trigger.step(second, allowed(second))):
            found += [(event, second, each.subject.number) for each in happenings]
    return found


def resting(subject, seconds):
    return [subject._replace(calm_seconds=second) for second in range(seconds)]


def test_a_car_that_parks_is_one_alert_and_the_next_is_another():
    second = CAR._replace(number=7)
    looks = [[each] for each in resting(CAR, 200)] + [[CAR, second]] * 2 + [[CAR]] * 5
    assert events("arrives", looks) == [("start", 0, 1), ("end", 10, 1), ("start", 200, 7), ("end", 205, 7)]


@pytest.mark.parametrize(
    "change", [{"origin": Origin.UNKNOWN}, {"stands_out": False}, {"score": 0.4}, {"is_inside": False}]
)
def test_what_is_no_arrival(change):
    assert events("arrives", [[CAR._replace(**change)]] * 20) == []


def test_a_walker_who_passes_a_parked_car_is_no_car():
    assert events("arrives", [[OWNER]] * 4 + [[OWNER._replace(score=0.95)]] * 3 + [[OWNER]]) == []


def test_what_came_outside_the_hours_raises_nothing_when_they_begin():
    assert events("arrives", [[CAR]] * 9, allowed=lambda second: second > 3) == []


def test_a_subject_arrives_in_a_zone_when_it_reaches_it():
    boxes = [(left, 0.4, left + 0.1, 0.6) for left in (0.1, 0.3, 0.42, 0.47, 0.6)]
    looks = [[for_watch(CAR._replace(box=box), 0.9, {"gate": (0.5, 0, 1, 1)})] for box in boxes]
    assert events("arrives", looks) == [("start", 3, 1)] and looks[3][0].zone == "gate"


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1)), unique_by=lambda each: each[0]), max_size=60))
def test_no_subject_arrives_twice(looks):
    found = events("arrives", [[CAR._replace(number=number, score=score) for number, score in own] for own in looks])
    starts = [number for event, _, number in found if event == "start"]
    assert len(starts) == len(set(starts))


def test_a_bag_is_left_only_once_its_owner_has_gone_and_only_once():
    bag = resting(BAG, 60)
    passed = [[BAG._replace(number=9, box=(0.1, 0.2, 0.4, 0.6), score=0.05), OWNER]] * 3
    looks = [[each, OWNER] for each in bag[:30]] + [[each] for each in bag[30:]] + passed
    looks += [[each] for each in resting(BAG._replace(number=10), 20)] + [[]] * 40
    assert events("left", looks) == [("start", 36, 2), ("end", 113, 10)]


@pytest.mark.parametrize("change", [{"origin": Origin.UNKNOWN}, {"is_person": True}, {"score": 0.3}])
def test_what_was_not_left(change):
    assert events("left", [[each] for each in resting(BAG._replace(**change), 30)]) == []


@pytest.mark.parametrize(
    ("video", "span", "kind", "query", "times"),
    [
        ("pedestrians", (4, 31), "arrives", "a person", [10.2, 13.6, 18.6, 27.8]),
        ("campus", (22, 34), "arrives", "a car", []),
        ("platform", (0, 65), "left", "a suitcase", [59.5]),
    ],
)
def test_real_cameras(space, footage, video, span, kind, query, times):
    compiler = Pipeline(Method()).compiler
    probes = Probes([compiler.compile(Query(text)) for text in (SOMEBODY, query)])
    trigger = trigger_for(WatchRule(kind=kind, query=query), probes.key[1])
    starts = []
    for look in looks_at(
        footage / f"cameras/{video}.mp4", space, 1.0 if kind == "left" else 0.5, span, careful_every=100
    ):
        subjects, scores = seen_subjects(look.parts[is_subject(look.parts)], probes)
        trigger.see([for_watch(each, score, None) for each, score in zip(subjects, scores[:, 1])], look.seconds)
        starts += [look.seconds for _ in trigger.step(look.seconds, True)[0]]
    assert all(any(0 <= start - at <= 2 for start in starts) for at in times)
    assert len(starts) <= len(times) + (video == "pedestrians")  # a cyclist passes too
