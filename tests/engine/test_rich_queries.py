import contextlib
import functools
import io
import time

import av
import numpy as np
import pytest
from PIL import Image
from support import CLIPS, QUERIES, eventually, first_picture, showing

from streamseek import Engine, InvalidInput, StreamseekError
from streamseek.store.database import Database

RABBIT = first_picture("rabbit")
CAR = first_picture("car")


def matches(engine, *query, **criteria):
    return [result.stream for result in engine.search(*query, **criteria) if result.match]


def test_one_stream_alone_matches_or_does_not(engine):
    with showing(engine, only=CAR):
        assert matches(engine, "a person") == ["only"] and matches(engine, "a giant squid") == []


def test_examples_exclusions_and_tags(engine, tmp_path):
    Image.fromarray(RABBIT[:, 100:]).save(tmp_path / "example.png")
    with showing(engine, rabbit=RABBIT, mirrored=RABBIT[:, ::-1], car=CAR):
        assert set(matches(engine, image=tmp_path / "example.png")) == {"rabbit", "mirrored"}
        assert [(result.stream, result.match) for result in engine.search(like="rabbit")] == [
            ("mirrored", True),
            ("car", False),
        ]
        assert matches(engine, like="rabbit", exclude="a cartoon") == []
        engine.edit_stream("car", tags=["Indoors"])
        assert [result.stream for result in engine.search("anything", tags=["INDOORS"])] == ["car"]
        with pytest.raises(InvalidInput, match="not a whole picture"):
            engine.search(image=b"not a picture")
        with pytest.raises(InvalidInput, match="no option 'tag'"):
            engine.search("a dog", tag="x")


def test_a_zone_finds_what_the_whole_frame_misses(engine):
    wide = RABBIT.repeat(2, axis=0).repeat(2, axis=1)
    wide[:144, :176] = CAR
    with showing(engine, wide=wide):
        assert matches(engine, "a bow tie") == []
        engine.edit_stream("wide", zones={"corner": (0, 0, 176 / wide.shape[1], 144 / wide.shape[0])})
        eventually(lambda: matches(engine, "a bow tie"))
        assert [result.zone for result in engine.search("a bow tie")] == ["corner"]
        assert matches(engine, QUERIES["rabbit"], zones="corner") == []
        engine.edit_stream("wide", zones={})
        assert matches(engine, "a bow tie") == []


def test_follow_stays_switches_and_says_when_nothing_shows(engine):
    with showing(engine, first=CAR, second=RABBIT) as shown:
        switches = engine.follow("a person")
        assert next(switches).stream == "first"
        shown["second"] = CAR
        eventually(lambda: len(matches(engine, "a person")) == 2)
        follower = engine.follower("a person")
        held = follower.poll().stream
        assert follower.poll() is None
        shown[held] = RABBIT
        assert eventually(follower.poll).stream == ({"first", "second"} - {held}).pop()
        shown.update(first=RABBIT, second=RABBIT)
        eventually(lambda: not matches(engine, "a person"))
        assert next(switches).stream is None


def test_a_change_of_camera_neither_ends_a_match_nor_moves_a_follower(engine):
    with showing(engine, channel=CAR, other=RABBIT) as shown:
        follower = engine.follower("a person")
        assert follower.poll().stream == "channel"
        cuts_seen = set()

        def has_looked_since(seconds):
            result = engine.search("a person")[0]
            assert (result.stream, result.match, follower.poll()) == ("channel", True, None)
            if engine._registry.row_of(engine._registry.named("channel"))["cut_likelihood"] > 0.9:
                cuts_seen.add(seconds)
            return seconds in cuts_seen and result.age_seconds < time.monotonic() - seconds

        for camera in (CAR[:, ::-1], CAR, CAR[:, ::-1]):
            shown["channel"] = camera
            eventually(functools.partial(has_looked_since, time.monotonic()), pause_seconds=0.005)


def test_observations_say_which_frame_and_part_they_are_of(engine):
    engine.add_stream("porch", zones={"left": (0, 0, 0.5, 1)})
    found = {}
    with showing(engine, porch=CAR):
        for name, observation in engine.observations():
            assert name == "porch"
            found.setdefault(observation.box, []).append(observation)
            if len(found) == 2 and len({each.frame for own in found.values() for each in own}) > 1:
                break
    whole, left = found[0, 0, 1, 1][0], found[0, 0, 0.5, 1][0]
    assert whole.view == whole.stream == left.stream != left.view
    assert 0.5 < whole.vector @ left.vector < 0.99 and whole.words is None


def test_rewind_and_preview(careful_engine):
    # A glance whose careful look comes late is a moment of its own, so the count would depend on the machine's load.
    with showing(careful_engine, door=RABBIT) as shown:
        for picture in (CAR, RABBIT, CAR, RABBIT):
            shown["door"] = picture
            looks = careful_engine.streams()[0].looks
            eventually(
                lambda looks=looks: (
                    careful_engine.streams()[0].looks >= looks + 2 and careful_engine.streams()[0].age_seconds > 1.2
                )
            )
        found = [
            segment for segment in careful_engine.history("a person", since="10m", streams="door") if segment.match
        ]
        assert len(found) == 2 and all(1 < segment.end - segment.start < 20 for segment in found)
        picture = Image.open(io.BytesIO(careful_engine.moment_picture(found[0].moment)))
        assert np.abs(np.asarray(picture) - CAR.astype(int)).mean() < 8
        assert careful_engine.preview_watch("a person", streams=["door"]).count == 2
        assert careful_engine.preview_watch("a person", streams=["door"], min_seconds=60).count == 0
        assert careful_engine.history("a person", until="1h") == []
        assert careful_engine._database.read("SELECT count(*) FROM moments")[0][0] == 5


def test_live_video_is_remuxed(engine):
    engine.add_stream("street", CLIPS["street"])
    pieces = []
    eventually(lambda: pieces.append(engine.video("street", "viewer")) or sum(map(bool, pieces)) > 8)
    with av.open(io.BytesIO(b"".join(pieces))) as video:
        times = [frame.time for frame in video.decode(video=0)]
        assert video.streams.video[0].codec_context.name == "h264"
    assert len(times) > 15 and times == sorted(times)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda engine: engine.search(CAR), "A picture is given as `image`"),
        (lambda engine: engine.search(like=CAR), "A picture is given as `image`"),
        (lambda engine: engine.search(image=5), "must be a PIL image"),
        (lambda engine: engine.search("a dog", limit="3"), "whole number"),
        (lambda engine: engine.search("a dog", tags=[1]), "`tags` takes text"),
        (lambda engine: engine.unusual(tag="outside"), "no option 'tag'"),
        (lambda engine: engine.follow("a dog", streams="dor"), "no stream named 'dor'"),
        (lambda engine: engine.follow("a dog", zones="gate"), "no zone named 'gate'"),
        (lambda engine: engine.alerts(stream="dor"), "no stream named 'dor'"),
        (lambda engine: engine.remove_stream(["door"]), "Give its name"),
        (lambda engine: engine.add_stream("door", 5), "no such file"),
        (lambda engine: engine.add_watch("w", "a dog", sensitivity=70), "sensitivity: It must be at most 1"),
    ],
)
def test_a_mistaken_call_is_refused_in_plain_words(engine, call, words):
    with pytest.raises(StreamseekError, match=words):
        call(engine)


def test_an_example_outlasts_a_restart_and_is_white_where_it_was_transparent(space, tmp_path):
    Image.new("RGBA", (64, 64)).save(tmp_path / "clear.png")
    with Engine(data_dir=tmp_path / "data") as engine:
        example = engine.add_example(tmp_path / "clear.png")
    with Engine(data_dir=tmp_path / "data") as engine:
        assert engine.search(example=example) == []
        assert Image.open(io.BytesIO(engine.example_picture(example))).getpixel((9, 9)) == (255, 255, 255)
        engine.erase(since="1h")
    with contextlib.closing(Database(tmp_path / "data")) as database:
        assert database.read("SELECT id FROM examples") == []
