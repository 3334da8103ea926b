"""Figures that must not drop. They replay the published reference vectors, so nothing has to be embedded.

Those have no glances.
"""

import csv

import numpy as np
import pytest

from streamseek.config.settings import Method
from streamseek.research.evaluation.corpus import Corpus
from streamseek.research.evaluation.evaluate import EvaluationProtocol, evaluate_corpus
from streamseek.search.pipeline import Pipeline


@pytest.fixture(scope="module")
def score(space_without_glances, footage):
    reference = np.load(footage / "actions/reference.npz")
    clips = list(csv.DictReader((footage / "actions/clips.csv").read_text().splitlines()))
    labels = reference["labels"]
    clip = reference["clip"]
    truth = np.array([row["label"] for row in clips])[clip, None] == labels
    paths = [footage / "actions" / row["video"] for row in clips]
    corpus = Corpus(
        space_without_glances,
        tuple(labels.tolist()),
        paths,
        np.bincount(clip),
        reference["frames"],
        truth,
        truth.any(axis=1),
    )
    return lambda memory, **protocol: evaluate_corpus(
        corpus, Pipeline(Method(memory=memory)), EvaluationProtocol(**protocol)
    )


def test_the_default_beats_the_frame(score):
    frame = score("frame")
    default = score("scene")
    assert 1 - default["tap"] <= 0.75 * (1 - frame["tap"])
    assert default["zp"] >= frame["zp"] + 0.03
    assert score("future")["tap"] > frame["tap"] + 0.015


def test_under_a_budget_the_default_is_no_worse_than_the_frame(score):
    assert score("scene", looks_per_second=5)["tap"] >= score("frame", looks_per_second=5)["tap"] > 0.7


def test_matching_and_following_at_eight_streams(score):
    figures = score("scene", streams=8)
    assert figures["match_precision"] >= 0.85 and figures["match_recall"] >= 0.6
    assert figures["follow_zp"] >= 0.75 and figures["follow_idle"] >= 0.9
