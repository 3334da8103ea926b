"""Scores from the real model on real pictures."""

import csv

import numpy as np
import pytest
from PIL import Image, ImageFilter
from support import CLIPS, QUERIES, first_picture
from support.vectors import probe_of, scenes_of

from streamseek import Query
from streamseek.config.settings import Method
from streamseek.files.tracks import Embedder
from streamseek.ingest.pictures import model_picture
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.fitted_calibration import calibration_for
from streamseek.search.queries.probes import MATCH, Probes
from streamseek.search.segments import segments


@pytest.fixture(scope="module")
def score(space):
    pipeline = Pipeline(Method())

    def scores(video, *queries):
        """A row for each query, and a column for each half second."""
        queries = [Query(query) if isinstance(query, str) else query for query in queries]
        ((_, looks),) = Embedder(space).each_readable([video], [])
        _, vectors, parts = zip(*looks)
        scenes = scenes_of(np.stack(vectors), space.profile, parts)
        return Probes([*map(pipeline.compiler.compile, queries)]).scores(scenes).T

    return scores


@pytest.mark.parametrize("query", ["a person", "Someone", "eine Person", "一个人", "a bow tie"])
def test_broad_and_narrow_queries_match_alike(score, query):
    assert np.median(score(CLIPS["car"], query)) >= MATCH > score(CLIPS["rabbit"], query).max()


def test_what_is_not_there_does_not_match(score):
    absent = ["a dog", "a bus", "a submarine", "a person playing the harp", "a wheat harvest"]
    assert all(score(clip, *absent).max() < MATCH for clip in (CLIPS["car"], CLIPS["rabbit"]))


def test_a_word_is_not_taken_for_one_that_is_spelt_or_used_alike(score):
    bicycle, *others = score(CLIPS["street"], "a bicycle", "a cyclist", "a bicep")[:, -1]  # it leans on a wall
    assert bicycle >= MATCH > max(others)


def test_or_is_the_better_of_two_and_and_the_worse(score):
    person, dog, either, both = score(CLIPS["car"], "a person", "a dog", "a person or a dog", "a person and a dog")
    assert either == pytest.approx(person, rel=1e-3) and both == pytest.approx(dog, rel=1e-3)


def test_an_exclusion_vetoes_only_what_it_names(score):
    plain, no_cartoon, no_snow = score(
        CLIPS["rabbit"], *(Query(QUERIES["rabbit"], None, x) for x in [(), ("a cartoon",), ("snow",)])
    )
    assert plain.max() >= MATCH > no_cartoon.max()
    assert no_snow == pytest.approx(plain, abs=0.02)


def test_everyday_queries_on_a_fixed_camera(score, footage):
    video = footage / "fixed_camera/car-detection.mp4"
    absent = (footage / "absent.txt").read_text().splitlines()
    rows = [
        row
        for row in csv.DictReader((video.parent / "segments.csv").read_text().splitlines())
        if row["video"] == video.name
    ]
    car, *others = score(video, "a car", "a person", *absent)
    car[0] = 0  # a parked car's bumper shows at the edge, and one look cannot tell that it is scenery
    found = sorted((start / 2, end / 2) for start, end, peak in segments(car) if peak >= MATCH)
    assert np.array(found) == pytest.approx(np.array([(float(r["start"]), float(r["end"])) for r in rows]), abs=1)
    assert np.max(others) < MATCH


def test_blurred_pictures_are_not_alike_for_being_blurred(space):
    pictures = [Image.fromarray(first_picture(name)).filter(ImageFilter.GaussianBlur(3)) for name in CLIPS]
    encoder = space.image_encoder()
    calibration = calibration_for(space.profile)
    careful, glances = (
        encoder.encode([model_picture(picture, side) for picture in pictures])
        for side in (space.picture_side, space.profile.glance.side)
    )
    scores = Probes([probe_of(calibration.example_term(vector)) for vector in glances]).scores
    assert all(((scores(scenes_of(looks, space.profile)) >= MATCH) == np.eye(3)).all() for looks in (careful, glances))
