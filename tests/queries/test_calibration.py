"""Scores from the real model on real pictures."""

import csv

import numpy as np
import pytest
from support import CLIPS, QUERIES

from streamseek import Query
from streamseek.methods import Pipeline
from streamseek.queries.probes import MATCH, Probes
from streamseek.recordings.tracks import Embedder
from streamseek.settings import Method


@pytest.fixture(scope="module")
def score(space):
    pipeline, embedder = Pipeline(Method()), Embedder(space)

    def scores(video, *queries):
        track = embedder.track(video)
        probes = Probes([pipeline.compiler.compile(Query(q) if isinstance(q, str) else q) for q in queries])
        return probes.scores(pipeline.judge.scenes(track)).T

    return scores


@pytest.mark.parametrize("query", ["a person", "Someone", "eine Person", "一个人", "a bow tie"])
def test_broad_and_narrow_queries_match_alike(score, query):
    assert np.median(score(CLIPS["car"], query)) >= MATCH > score(CLIPS["rabbit"], query).max()


def test_what_is_not_there_does_not_match(score):
    absent = ["a dog", "a bus", "a submarine", "a person playing the harp", "a wheat harvest"]
    assert all(score(clip, *absent).max() < MATCH for clip in (CLIPS["car"], CLIPS["rabbit"]))


def test_an_exclusion_vetoes_only_what_it_names(score):
    plain, no_cartoon, no_snow = score(
        CLIPS["rabbit"], *(Query(QUERIES["rabbit"], None, x) for x in [(), ("a cartoon",), ("snow",)])
    )
    assert plain.max() >= MATCH > no_cartoon.max()
    assert no_snow == pytest.approx(plain, abs=0.02)


def test_everyday_queries_on_a_fixed_camera(score, footage):
    video, absent = footage / "fixed_camera/car-detection.mp4", (footage / "absent.txt").read_text().splitlines()
    rows = [
        row
        for row in csv.DictReader((video.parent / "segments.csv").read_text().splitlines())
        if row["video"] == video.name
    ]
    car, *others = score(video, "a car", "a person", *absent)
    starts = np.flatnonzero(np.diff(car >= MATCH, prepend=False))[::2] / 2
    assert starts == pytest.approx([float(row["start"]) for row in rows], abs=1)
    assert np.max(others) < MATCH
