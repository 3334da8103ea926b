import json

import pytest
from support import CLIPS, QUERIES
from support.server import refusal, run

from streamseek import Query, scan
from streamseek.recordings.tracks import Embedder


def test_scan_finds_when(space, rabbit_then_car):
    (found,) = json.loads(run("scan", rabbit_then_car, "--query", QUERIES["car"], "--json").stdout)
    assert (found["video"], found["start"], found["end"]) == (str(rabbit_then_car), 3, pytest.approx(6, abs=0.05))
    assert "0 s |" in run("scan", rabbit_then_car, "--query", QUERIES["rabbit"], "--plot").stdout


def test_a_description_sharpens_a_vague_query(space, rabbit_then_car):
    (vague,), (described,) = (scan(rabbit_then_car, Query("hop", words)) for words in (None, "a big cartoon rabbit"))
    assert described.start == 0 and described.score > vague.score


def test_scan_says_when_nothing_matches(space, rabbit_then_car):
    assert [segment.match for segment in scan(rabbit_then_car, "a submarine under ice")] == [False]


def test_classify(space, tmp_path):
    (tmp_path / "labels.txt").write_text(f"{QUERIES['street']}\n{QUERIES['car']}\n")
    done = run("classify", *CLIPS.values(), "--label", QUERIES["rabbit"], "--labels", tmp_path / "labels.txt", "--json")
    assert [row["label"] for row in json.loads(done.stdout)] == list(QUERIES.values())


def test_mistakes(space, tmp_path):
    (tmp_path / "empty.mp4").touch()
    assert "not video" in refusal("scan", tmp_path / "empty.mp4", "--query", "a dog")
    assert "no video at" in refusal("scan", tmp_path / "gone.mp4", "--query", "a dog")
    assert "at least one label" in refusal("classify", CLIPS["car"])


def test_a_second_reading_needs_no_encoder(space, monkeypatch):
    first = Embedder(space).track(CLIPS["car"])
    monkeypatch.setattr(type(space), "image_encoder", lambda _: pytest.fail("embedded again"))
    assert (Embedder(space).track(CLIPS["car"]) == first).all() and first.shape == (8, 768)
