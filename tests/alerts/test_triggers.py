import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseek import InvalidInput
from streamseek.alerts.triggers import Triggers, rules_of
from streamseek.config.settings import Method
from streamseek.config.specs import WatchRule
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.query import Query
from streamseek.search.views import best_of_views

LEVELS = {"!": 0.95, "#": 0.8, "w": 0.6, "+": 0.3, "-": 0.1, ".": 0.005, "_": 0.005, "?": -1}
SCENERY = {"S": 0.8}
BLIND = "_"
USUAL = rules_of([WatchRule()], [None])


def happenings(timeline, rare=False, **rule):
    """Each character is half a second at one of the `LEVELS`. Gives (start, end) pairs."""
    triggers = Triggers()
    rules = replace(rules_of([WatchRule(**rule)], [None]), of_something_rare=np.array([rare]))
    found = []
    triggers.rearrange([None])
    for step, mark in enumerate(timeline):
        now = np.full((1, 1), 100 + step / 2)
        score = np.full((1, 1), (LEVELS | SCENERY)[mark])
        seen = np.full((1, 1), mark == BLIND), mark in SCENERY
        started, ended = triggers.step(rules, score, now, np.full((1, 1), step), np.array([True]), now.item(), *seen)
        start, end = (seconds - 100 for seconds in triggers.span(0, 0))
        if ended.any():
            found[-1] = (found[-1][0], end)
        if started.any():
            found.append((start, None))
    return found


@pytest.mark.parametrize(
    ("timeline", "rule", "expected"),
    [
        ("..####....", {}, [(1, 2.5)]),
        ("..#.......", {}, []),
        ("..w+#.....", {}, []),
        ("..w#......", {}, [(1, 1.5)]),
        ("..!.......", {}, [(1, 1)]),
        ("..!.......", {"min_seconds": 1}, []),
        ("..#.......", {"min_seconds": 0}, [(1, 1)]),
        ("##++++##.##....", {}, [(0, 5)]),
        ("##______##....", {}, [(0, 4.5)]),
        ("##______##", {"kind": "disappears", "min_seconds": 1}, []),
        ("##..__..__..", {"kind": "disappears", "min_seconds": 2}, [(1, None)]),
        ("##....##....", {}, [(0, 0.5), (3, 3.5)]),
        ("##....##....##", {"cooldown_seconds": 3}, [(0, 0.5), (6, None)]),
        ("####....######", {"min_seconds": 2}, [(4, None)]),
        ("++++....", {}, []),
        ("++++..........", {"sensitivity": 0.9}, [(0, 1.5)]),
        ("wwwwwwww....", {}, []),
        ("w" * 88 + "....", {}, []),
        ("w" * 94 + "....", {}, [(0, 46.5)]),
        ("..!.......", {"rare": True}, []),
        ("..!#......", {"rare": True}, [(1, 1.5)]),
        ("##------##....", {}, [(0, 4.5)]),
        ("##----------##....", {}, [(0, 0.5), (6, 6.5)]),
        ("SS" + "." * 30 + "SS" + "." * 70, {}, [(0, 16.5)]),
        ("##" + "?" * 20 + "##....", {}, [(0, 11.5)]),
        ("##????__##....", {}, [(0, 4.5)]),
        ("##????++##....", {}, [(0, 4.5)]),
        ("##????......", {}, [(0, 0.5)]),
        ("##" + "?" * 70, {}, [(0, 0.5)]),
        ("##" + "?" * 70 + "+##....", {}, [(0, 0.5), (36.5, 37)]),
        ("........", {"kind": "disappears", "min_seconds": 1}, []),
        ("##......####", {"kind": "disappears", "min_seconds": 1}, [(1, 3.5)]),
        ("##.++++++.++", {"kind": "disappears", "min_seconds": 1}, []),
        ("##....+++...##", {"kind": "disappears", "min_seconds": 1}, [(1, None)]),
        ("##??????????", {"kind": "disappears", "min_seconds": 1}, []),
    ],
)
def test_timelines(timeline, rule, expected):
    assert happenings(timeline, **rule) == expected


@given(st.text("#+.?", max_size=60), st.sampled_from([0, 0.4, 2]), st.sampled_from([0, 3]))
def test_alerts_never_overlap_and_never_outnumber_the_matching_runs(timeline, min_seconds, cooldown):
    found = happenings(timeline + "....", min_seconds=min_seconds, cooldown_seconds=cooldown)
    times = [seconds for pair in found for seconds in pair]
    assert None not in times and times == sorted(times)
    assert len(found) <= f".{timeline}".replace("+", "").replace("?", ".").count(".#")


def test_a_resumed_happening_waits_for_every_view_to_be_seen():
    triggers = Triggers()
    triggers.rearrange([None])
    triggers.resume(0, 0, since=90, last_on=95)

    def ends(now, score, blind):
        arrays = [np.full((1, 1), value) for value in (score, now, now)]
        return triggers.step(USUAL, *arrays, np.array([True]), now, np.full((1, 1), blind))[1].any()

    assert not ends(100, -1, False) and not ends(101, 0.01, True) and not ends(102, 0.7, False)
    assert ends(104, 0.005, False) and triggers.span(0, 0) == (90, 102)


def test_two_looks_at_one_frame_do_not_confirm_each_other():
    triggers = Triggers()
    triggers.rearrange([None])

    def starts(frame, looked_at, now):
        look = (np.full((1, 1), value) for value in (LEVELS["#"], looked_at, frame))
        return triggers.step(USUAL, *look, np.array([True]), now)[0].item()

    # A glance, a careful look whose time differs by the jitter between two clocks, and then another frame.
    assert [starts(7, 100.0, 100.1), starts(7, 100.002, 100.6), starts(8, 100.7, 100.8)] == [False, False, True]


def test_one_sure_look_at_something_rare_counts_if_no_other_comes_in_time(space):
    compiler = Pipeline(Method()).compiler
    queries = ("a person", "an animal", "a car", "people fighting", "a person or smoke", "a man in a red shirt")
    rules = rules_of([WatchRule()] * len(queries), [compiler.compile(Query(query)) for query in queries])
    triggers = Triggers()
    triggers.rearrange([None] * len(queries))
    look = [np.full((1, len(queries)), value) for value in (LEVELS["!"], 100, 7)]
    started = [triggers.step(rules, *look, np.array([True]), now)[0][0].tolist() for now in (100.1, 101.9, 102.2)]
    assert started == [[True] * 3 + [False] * 3, [False] * 6, [False] * 3 + [True] * 3]


def test_hours_may_cross_midnight():
    def at(hour):
        return time.mktime((2027, 1, 5, hour, 30, 0, 0, 0, -1))

    assert [WatchRule(hours="22:00-6").allows(at(hour)) for hour in (21, 22, 5, 6)] == [False, True, True, False]
    assert [WatchRule(hours="9:45 – 17:00").allows(at(hour)) for hour in (9, 10, 17)] == [False, True, False]
    with pytest.raises(InvalidInput, match="22:00-06:00"):
        WatchRule(hours="evenings")


def test_hours_are_in_the_watchs_time_zone():
    noon_in_greenwich = 1_800_014_400
    rules = [WatchRule(hours="20:00-22:00", time_zone=zone) for zone in ("asia/tokyo", "UTC")]
    assert [rule.allows(noon_in_greenwich) for rule in rules] == [True, False] and rules[0].time_zone == "Asia/Tokyo"


def test_a_stream_takes_its_best_view():
    scores, sources = best_of_views(np.array([[0.1, 0.7], [0.2, 0.2], [0.9, 0.1]]), np.array([0, 1, 0]))
    assert scores.tolist() == [[0.9, 0.7], [0.2, 0.2], [-1, -1]] and sources[0].tolist() == [2, 0]
