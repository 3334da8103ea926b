"""Pausing, renaming, dismissing, exporting and erasing."""

import csv
import itertools
from datetime import datetime

import pytest
from support import QUERIES, eventually, first_picture, showing, stream
from support.peers import WebServer, inbox

from streamseek import Engine, InvalidInput, NameTaken, NotFound
from streamseek.common.spreadsheets import as_text
from streamseek.common.times import date_of
from streamseek.store.files import MEDIA_FOLDER

CAR = first_picture("car")


def test_a_paused_watch_ends_its_alert_and_raises_none_until_it_is_resumed(engine):
    with showing(engine, seat=CAR):
        events = engine.alert_events(stream="seat")
        engine.add_watch("napping", QUERIES["car"])
        heard = [next(events)]
        engine.edit_watch("napping", paused=True)
        heard.append(next(events))
        engine.add_watch("awake", QUERIES["car"])
        heard.append(next(events))
        engine.edit_watch("napping", paused=False)
        heard.append(next(events))
    assert [(each["watch"], each["event"]) for each in heard] == [
        *(("napping", "start"), ("napping", "end")),
        *(("awake", "start"), ("napping", "start")),
    ]
    assert heard[0]["matched"] == QUERIES["car"] and heard[0]["picture_url"] is None


def test_dismissing_deleting_and_exporting(engine):
    names = ["=1+1", "007", 'a,"b";@c']
    with showing(engine, till=CAR):
        for name in names:
            engine.add_watch(name, QUERIES["car"])
            eventually(lambda name=name: engine.alerts(watch=name))
        third, second, first = engine.alerts(stream="till")
        rows = list(csv.DictReader(engine.alerts_csv(stream="till")))
        assert [row["watch"] for row in rows] == ['a,"b";\'@c', "'007", "'=1+1"] and rows[0]["id"] == third.id
        assert engine.dismiss_alerts([first.id]) == 1 and engine.alerts(stream="till")[-1].id == second.id
        assert engine.alerts(stream="till", include_dismissed=True)[-1].dismissed
        assert engine.delete_alerts(watch="007") == 1
        for name in names:
            engine.remove_watch(name)
        eventually(lambda: engine.alert(third.id).ended_at)
    with pytest.raises(NotFound, match=second.id):  # its end has not brought it back
        engine.delete_alerts([first.id, second.id])
    with pytest.raises(InvalidInput, match="Say which"):
        engine.delete_alerts()
    assert engine.delete_alerts([]) == 0 and engine.dismiss_alerts(stream="till", dismissed=False) == 1


@pytest.mark.parametrize("text", ["=A1", " +1x", "-a", "@x", "＝1+a", "1/2", "1e5"])
def test_what_a_spreadsheet_would_not_take_as_text(text):
    assert as_text(text) == f"'{text}" and as_text(f"door {text}") == f"door {text}"


def test_a_time_of_day_is_today_s():
    assert date_of("7:05", datetime(2027, 3, 1, 12).timestamp(), 0) == datetime(2027, 3, 1, 7, 5).timestamp()


def test_a_test_message_reports_each_receiver(engine):
    hooks, notes = [], []
    with WebServer(inbox(hooks, status=403)) as web, WebServer(inbox(notes)) as service:
        engine.add_watch("w", "a dog", webhook=f"{web.url}/SECRET", notify=service.url.replace("http", "json"))
        answers = engine.test_watch("w")
    assert [(each.ok, each.error) for each in answers] == [(False, "The receiver answered 403."), (True, None)]
    assert hooks[0]["event"] == "test" and "test" in notes[0]["message"] and "SECRET" not in str(answers)
    assert engine.alerts(watch="w") == []


@pytest.mark.parametrize("is_given", [False, True])
def test_renaming_keeps_everything_and_erasing_leaves_nothing(space, calm_clips, tmp_path, is_given):
    hooks = []
    with WebServer(inbox(hooks)) as web:
        door = {"name": "door", "url": str(calm_clips["car"]), "record": True}
        visit = {"name": "visit", "query": QUERIES["car"], "streams": ["door"], "webhook": web.url, "notify_end": True}
        given = {"streams": [door], "watches": [visit]} if is_given else {}
        with Engine(data_dir=tmp_path, **given) as engine:
            if not is_given:
                engine.add_stream(**door)
                engine.add_watch(**visit)
            (alert,) = eventually(engine.alerts)
            engine.judge_alert(alert.id, True)
            assert engine.history(streams=["door"])
            engine.add_stream("taken")
            with pytest.raises(NameTaken):
                engine.edit_stream("door", name="taken")
            assert engine.edit_stream("door", name="porch").state == "live"
            watch = engine.edit_watch("visit", name="guest")
            assert (watch.streams, watch.open_alerts, watch.verdicts) == (("porch",), 1, 1)
            eventually(lambda: engine.recordings("porch"))
        with Engine(data_dir=tmp_path, **given) as engine:
            assert [each.name for each in (*engine.streams(), *engine.watches())] == ["porch", "guest"]
            assert [(each.id, each.watch, each.stream) for each in engine.alerts()] == [(alert.id, "guest", "porch")]
            stored = (*engine.history(), *engine.history(QUERIES["car"]), *engine.verdicts())
            assert {each.stream for each in stored} == {"porch"}
            eventually(lambda: engine.recordings("porch"))
            assert engine.erase(until="1h").moments == 0 and eventually(lambda: engine.alert(alert.id).has_clip)
            engine.add_stream("spare")
            engine.remove_stream("porch")
            with pytest.raises(NameTaken, match="removed stream"):
                engine.edit_stream("spare", name="porch")
            engine.add_stream("porch", door["url"], record=True)
            engine.remove_stream("porch", erase=True)
            assert engine.alerts() == engine.verdicts() == engine.history() == engine.history(QUERIES["car"]) == []
            eventually(lambda: not [*itertools.chain(tmp_path.rglob("*.mp4"), (tmp_path / MEDIA_FOLDER).iterdir())])
            eventually(lambda: [(hook["watch"], hook["stream"]) for hook in hooks][-1] == ("guest", "porch"))


def test_erasing_takes_a_clip_that_only_begins_in_that_time(engine, calm_clips):
    engine.add_stream("hall", calm_clips["car"])
    eventually(lambda: stream(engine, "hall").looks > 3)
    engine.add_watch("hall", QUERIES["car"], streams="hall")
    (alert,) = eventually(lambda: [each for each in engine.alerts(watch="hall") if each.has_clip])
    clip_start = alert.started_at - alert.clip_offset_seconds
    engine.erase("hall", until=clip_start - 0.1)
    assert engine.alert(alert.id).has_clip
    assert engine.erase("hall", until=(clip_start + alert.started_at) / 2).alerts == 0
    assert not engine.alert(alert.id).has_clip
