"""Teaching a watch, with the real model."""

import pytest
from support import QUERIES, eventually, first_picture, showing, stream
from support.visitor import BOX, EMPTY, VISITED

from streamseek import Engine, InvalidInput, NotFound

CAR = first_picture("car")


def counts(engine, watch):
    preview = engine.preview_watch(watch=watch)
    return preview.count, preview.count_without_verdicts


def test_one_wrong_silences_the_mistake_and_not_the_true_thing_on_that_camera(space, tmp_path):
    def with_poster(picture):
        picture = picture.copy()
        picture[20:308, 20:372] = CAR.repeat(2, 0).repeat(2, 1)
        return picture

    watch = {"name": "visitor", "query": "a person", "min_seconds": 0}
    with Engine(data_dir=tmp_path, watches=[watch]) as engine, showing(engine, yard=with_poster(EMPTY)) as shown:
        (mistake,) = eventually(engine.alerts, 60)
        assert engine.judge_alert(mistake.id, False).verdict == "wrong" and engine.watches()[0].verdicts == 1
        eventually(lambda: engine.alert(mistake.id).ended_at, 60)
        assert counts(engine, "visitor") == (0, 1)
        eventually(lambda: stream(engine, "yard").looks > 2)
        shown["yard"] = with_poster(VISITED)
        (true,) = eventually(lambda: engine.alerts(verdict="none"))
        assert true.box == pytest.approx(BOX, abs=0.03)
    with Engine(data_dir=tmp_path, watches=[watch]) as engine:
        (kept,) = engine.preview_watch(watch="visitor").alerts
        assert (
            kept.start > mistake.started_at + 1 and engine.verdict_picture(engine.verdicts()[0].id)[:2] == b"\xff\xd8"
        )
        assert engine.judge_alert(mistake.id, None).verdict is None and engine.verdicts() == []
        assert engine.preview_watch(watch="visitor").alerts[-1].start < kept.start


def test_verdicts_on_a_result_and_on_a_moment(engine):
    engine.add_watch("taught", QUERIES["car"], streams=["cab"])
    with showing(engine, cab=CAR):
        (alert,) = eventually(lambda: engine.alerts(watch="taught"))
        live = engine.judge("taught", False, stream="cab")
        eventually(lambda: engine.alert(alert.id).ended_at, 45)
        assert counts(engine, "taught") == (0, 1) and engine.search(QUERIES["car"], streams=["cab"])[0].match
        engine.edit_watch("taught", query="a man")
        assert engine.watches()[0].verdicts == 0
        assert engine.edit_watch("taught", query=QUERIES["car"].capitalize()).verdicts == 1
        engine.undo_verdict(live.id)
        assert counts(engine, "taught") == (1, 1)
        moment = engine.history(streams=["cab"])[0].moment
        engine.judge("taught", False, moment=moment)
        assert counts(engine, "taught") == (0, 1)
        engine.judge("taught", True, moment=moment)
        assert counts(engine, "taught") == (1, 1) and [each.right for each in engine.verdicts("taught")] == [True]
    engine.add_watch("outage", kind="offline")
    for watch, where, error, words in [
        ("outage", {"moment": moment}, InvalidInput, "nothing to learn"),
        ("taught", {}, InvalidInput, "either a stream"),
        ("taught", {"moment": 10**9}, NotFound, "no such moment"),
        ("taught", {"stream": "cab", "zone": "x"}, NotFound, "no zone"),
    ]:
        with pytest.raises(error, match=words):
            engine.judge(watch, True, **where)
    engine.remove_watch("taught")
    assert engine.verdicts() == []


def test_a_verdict_carries_over_to_another_model(space, tmp_path):
    with Engine(data_dir=tmp_path) as engine, showing(engine, door=CAR):
        engine.add_watch("alike", like="door")
        engine.judge_alert(eventually(engine.alerts)[0].id, False)
    with Engine(data_dir=tmp_path, space="concepts") as engine:
        eventually(lambda: engine.watches()[0].verdicts == 1)
        with showing(engine, door=CAR):
            assert eventually(lambda: (found := counts(engine, "alike"))[1] and found) == (0, 1)


def test_arrives_and_left_through_the_engine(careful_engine):
    def at(left):
        picture = EMPTY.copy()
        picture[220:328, left : left + 72] = VISITED[220:328, 430:502]
        return picture

    careful_engine.add_stream("path", zones={"near": (0, 0, 0.3, 1), "far": (0.5, 0, 1, 1)})
    rules = {"anywhere": {}, "near": {"zones": "near"}, "far": {"zones": "far"}}
    for name, rule in rules.items():
        careful_engine.add_watch(name, "a dog or a person", kind="arrives", **rule)
    careful_engine.add_watch("luggage", "a person", kind="Left", min_seconds=0)
    with showing(careful_engine, path=EMPTY) as shown:
        eventually(lambda: stream(careful_engine, "path").looks > 2)
        for left in (430, 500, 560):  # he is plain at first sight, since slow looks may lose his track
            looks = stream(careful_engine, "path").looks
            shown["path"] = at(left)
            eventually(lambda looks=looks: stream(careful_engine, "path").looks > looks + 1)
        eventually(lambda: len(careful_engine.alerts(stream="path")) >= 2)
        careful_engine.add_watch("late", "a person", kind="arrives")
        assert [careful_engine.preview_watch(watch=name).count for name in rules] == [1, 0, 1]
        shown["path"] = EMPTY
        eventually(lambda: all(alert.ended_at for alert in careful_engine.alerts(stream="path")))
    found = {(alert.watch, alert.zone, alert.matched) for alert in careful_engine.alerts(stream="path")}
    assert found == {("anywhere", None, "a person"), ("far", "far", "a person")}


def test_a_refused_watch_leaves_the_verdicts_under_its_name(space, tmp_path):
    given = {"watches": [{"name": "visit", "query": "a person"}]}
    with Engine(data_dir=tmp_path, **given) as engine, showing(engine, door=VISITED):
        engine.judge("visit", True, stream="door")
    with Engine(data_dir=tmp_path) as engine:
        with pytest.raises(InvalidInput):
            engine.add_watch("visit", "a person", webhook="ftp://127.0.0.1/a")
        assert len(engine.verdicts()) == 1
        assert engine.add_watch("visit", "a person").verdicts == 0 and engine.verdicts() == []
