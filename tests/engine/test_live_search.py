import os
import signal

import numpy as np
import pytest
from support import CLIPS, QUERIES, await_error, await_state, eventually, first_picture, free_port, stream
from support.peers import MediaServer

from streamseek import InvalidInput, NameTaken, NotFound


def best(engine, query):
    return [result.stream for result in engine.search(query, limit=1)]


def test_each_clip_wins_its_own_query(engine):
    for name, clip in CLIPS.items():
        engine.add_stream(name, clip)
    engine.wait_for_streams()
    assert {info.state for info in engine.streams()} == {"live"}
    for name, query in QUERIES.items():
        eventually(lambda name=name, query=query: best(engine, query) == [name])
    assert best(engine, "ein Zeichentrickhase") == best(engine, "卡通兔子") == ["rabbit"]
    engine.remove_stream("rabbit")
    assert {result.stream for result in engine.search("a rabbit")} == {"street", "car"}


def test_ranking_follows_a_cut_in_a_looping_file(engine, rabbit_then_car):
    engine.add_stream("cuts", rabbit_then_car)
    await_state(engine, "cuts", "live")

    def showing():
        return max(["rabbit", "car"], key=lambda name: engine.search(QUERIES[name])[0].score)

    for expected in ["rabbit", "car", "rabbit", "car"]:
        eventually(lambda expected=expected: showing() == expected)


def test_pushed_frames(engine):
    for name in ("rabbit", "car"):
        engine.add_stream(name)
        engine.push(name, first_picture(name))
    engine.wait_for_streams()
    assert best(engine, QUERIES["car"]) == ["car"]
    with pytest.raises(InvalidInput, match="RGB"):
        engine.push("car", np.zeros((4, 4, 2)))


def test_a_dead_publisher_leaves_the_results_and_returns(engine, processes, tmp_path):
    media = MediaServer(processes, tmp_path)
    publisher = media.publish(CLIPS["rabbit"], "cam")
    engine.add_stream("cam", media.rtsp("cam"))
    engine.add_stream("car", CLIPS["car"])
    await_state(engine, "cam", "live")
    publisher.kill()
    assert await_state(engine, "cam", "reconnecting").error
    assert [result.stream for result in engine.search(QUERIES["rabbit"])] == ["car"]
    media.publish(CLIPS["rabbit"], "cam")
    assert await_state(engine, "cam", "live").error is None
    assert best(engine, QUERIES["rabbit"]) == ["cam"]


def test_a_crashed_worker_is_replaced(engine):
    engine.add_stream("rabbit", CLIPS["rabbit"])
    await_state(engine, "rabbit", "live")
    os.kill(engine._supervisor.worker.pid, signal.SIGSEGV)
    assert "worker" in await_error(engine, "rabbit")
    await_state(engine, "rabbit", "live")
    assert best(engine, QUERIES["rabbit"]) == ["rabbit"]


def test_bad_input_is_named(engine, tmp_path):
    engine.add_stream("car", CLIPS["car"])
    with pytest.raises(NameTaken, match="already a stream named 'car'"):
        engine.add_stream("car", CLIPS["rabbit"])
    with pytest.raises(InvalidInput, match=r"no such file.*missing\.mp4"):
        engine.add_stream("missing", tmp_path / "missing.mp4")
    with pytest.raises(InvalidInput, match="query is empty"):
        engine.search(" \n")
    with pytest.raises(NotFound):
        engine.remove_stream("missing")
    assert stream(engine, "car").url == str(CLIPS["car"])


def test_addresses_sent_back_as_listed_keep_their_secrets(engine):
    url = f"rtsp://admin:SECRET@127.0.0.1:{free_port()}/cam"
    listed = engine.add_stream("door", url, view_url=f"{url}?key=SECRET")
    assert engine.edit_stream("door", url=listed.url, view_url=listed.view_url, tags=["home"]).tags == ("home",)
    with pytest.raises(InvalidInput, match="Write it in full"):
        engine.edit_stream("door", url=listed.url.replace("cam", "other"))
    spec = engine._registry.named("door").spec
    assert (spec.url, spec.view_url) == (url, f"{url}?key=SECRET")


def test_failing_sources_say_why_and_disturb_no_other(engine, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a video.\n" * 500)
    engine.add_stream("notes", tmp_path / "notes.txt")
    engine.add_stream("closed", f"rtsp://admin:SECRET@127.0.0.1:{free_port()}/cam")
    engine.add_stream("car", CLIPS["car"])
    assert "not video" in await_state(engine, "notes", "ended").error
    assert "refused" in await_error(engine, "closed")
    await_state(engine, "car", "live")
    assert "SECRET" not in repr(engine.streams())
