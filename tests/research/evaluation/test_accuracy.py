"""Floors on the sample clips, which every clone has: from decoding to `match`, with the real model."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import CLIPS

from streamseek.config.settings import Method
from streamseek.research.datasets import read_dataset
from streamseek.research.evaluation.corpus import load_corpus
from streamseek.research.evaluation.evaluate import EvaluationProtocol, evaluate_corpus
from streamseek.search.pipeline import Pipeline


@pytest.fixture(scope="module")
def corpus(space):
    return load_corpus(read_dataset(Path(__file__).with_name("sample_labels.csv"), CLIPS["car"].parent), space)


def figures_of(corpus, **protocol):
    return evaluate_corpus(corpus, Pipeline(Method()), EvaluationProtocol(streams=3, **protocol))


def test_ranking_and_matching_do_not_get_worse(corpus):
    figures = figures_of(corpus)
    assert (figures["videos"], figures["labels"]) == (3, 14)
    assert figures["tap"] >= 0.95
    assert figures["match_precision"] >= 0.87 and figures["match_recall"] >= 0.5


def test_a_budget_is_replayed_with_glances(corpus, space_without_glances):
    shipped, without = (
        figures_of(replace(corpus, space=own), looks_per_second=2) for own in (corpus.space, space_without_glances)
    )
    assert shipped["tap"] > without["tap"] > 0.7
    assert 0.85 < np.vecdot(corpus.glances, corpus.vectors, dtype=np.float32).mean() < 0.99
