"""Pairs of a phrase and a picture, with the features that the calibration weighs."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from streamseek.research.calibration.captions import SAID, UNSAID, Captions
from streamseek.search.queries.fitted_calibration import FEATURES, FittedCalibration
from streamseek.search.queries.scenes import Scenes
from streamseek.search.queries.terms import Terms

# Nearly every pair is a plain no. So of each phrase's, these are drawn: up to a rank by likeness, so many.
DRAWN_BY_RANK = {12: 12, 100: 12, None: 8}
MOST_SAID = 40
# A few phrases, such as "a man", are said of half of all pictures. Beyond this many, each case counts for less.
FEW_SAID = 3
SAID_POWER = 1.0
UNSAID_POWER = 0.6
TERMS_AT_ONCE = 16


@dataclass(frozen=True)
class Examples:
    features: np.ndarray  # axes: pair, part of the picture, feature
    is_said: np.ndarray
    stands_for: np.ndarray  # how many pairs, drawn or not
    weights: np.ndarray  # in the fit


def examples_of(
    texts: Sequence[str], vectors: np.ndarray, scenes: Scenes, captions: Captions, calibration: FittedCalibration
) -> Examples:
    random = np.random.default_rng(0)
    columns = []
    for words, features in _features(texts, vectors, scenes, calibration):
        labels = captions.labels(words)
        said = np.flatnonzero(labels == SAID)
        unsaid = np.flatnonzero(labels == UNSAID)
        standing_out = features[..., FEATURES.index("standing_out")]
        suggested = features[..., FEATURES.index("suggested")]
        likeness = standing_out + 5 * suggested
        by_rank = unsaid[np.argsort(-likeness.max(axis=1)[unsaid])]
        groups = [said, *np.split(by_rank, [rank for rank in DRAWN_BY_RANK if rank])]
        drawn = [random.permutation(group)[:most] for group, most in zip(groups, (MOST_SAID, *DRAWN_BY_RANK.values()))]
        stands_for = np.array([len(group) / len(own) for group, own in zip(groups, drawn) for _ in own])
        pictures = np.concatenate(drawn)
        is_said = labels[pictures] == SAID
        weights = stands_for / max(len(said) / FEW_SAID, 1) ** np.where(is_said, SAID_POWER, UNSAID_POWER)
        columns.append((features[pictures], is_said, stands_for, weights))
    return Examples(*map(np.concatenate, zip(*columns)))


def _features(
    texts: Sequence[str], vectors: np.ndarray, scenes: Scenes, calibration: FittedCalibration
) -> Iterator[tuple[list[str], np.ndarray]]:
    """Each text's words, and its features with every part of every picture."""
    for batch in itertools.batched(zip(texts, vectors), TERMS_AT_ONCE, strict=False):
        terms = Terms([calibration.text_term(text, vector) for text, vector in batch])
        cosines = terms.cosines(scenes)
        implied, suggested = terms.support(scenes, cosines)
        for at, (text, vector) in enumerate(batch):
            words = calibration.words(text, vector)
            slopes, offsets = calibration.features(vector, words)
            found = {"fit": scenes.evidence["fit"], "implied": implied[..., at], "suggested": suggested[..., at]}
            found |= {name: slope[scenes.kinds] * cosines[..., at] for name, slope in slopes.items()}
            found |= {name: offset[scenes.kinds] + found.get(name, 0) for name, offset in offsets.items()}
            yield words, np.stack([found[name] for name in FEATURES], axis=2, dtype=np.float32)
