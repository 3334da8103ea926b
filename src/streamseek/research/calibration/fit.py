"""From the vectors of described pictures to a model's profile."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from streamseek.common.arrays import unit
from streamseek.common.errors import InvalidInput
from streamseek.models.descriptions import evidence_of
from streamseek.models.profile import CalibrationProfile
from streamseek.models.space import Space
from streamseek.research.calibration.captions import Captions
from streamseek.research.calibration.examples import examples_of
from streamseek.research.calibration.regression import fitted_weights
from streamseek.search.queries.colours import colour_texts
from streamseek.search.queries.fitted_calibration import FEATURES, FittedCalibration
from streamseek.search.queries.lexicon import english
from streamseek.search.queries.scenes import Kind, Scenes
from streamseek.search.queries.vocabulary import descriptions

ORDINARY = 700  # views that are kept, and as many regions
CANDIDATES = 4000  # that they are drawn from
CROWDING = 8.0  # higher counts only closer pictures as more of the same
FITTED_DESCRIPTIONS = 2400  # that serve as phrases to fit on
FITTED_PHRASES = 1000  # from the captions, which are not among the descriptions, as most queries are not
FEWEST_SAID = 100
POOR_SHARE = 0.25  # of ordinary regions, which the descriptions fit poorly
USUAL_DISTANCE = 0.5  # between two unrelated pictures, for the default model

TextVectors = Callable[[Sequence[str]], np.ndarray]


def fit_profile(
    space: Space, pictures: np.ndarray, captions: Sequence[Sequence[str]], text_vectors: TextVectors
) -> CalibrationProfile:
    """`pictures` has a row for each, which holds the vector of its whole view and then those of any regions."""
    random = np.random.default_rng(0)
    texts = descriptions()
    views = _balanced(pictures[:, 0], random)
    regions = _balanced(pictures[:, 1:].reshape(-1, views.shape[1]), random) if pictures.shape[1] > 1 else views
    tables = {
        "descriptions": text_vectors(texts),
        "colours": text_vectors(colour_texts()),
        "views": views,
        "regions": regions,
    }
    scale = round(float(np.median(1 - views @ views.T)) / USUAL_DISTANCE, 2)
    facts = {"space": space.id, "descriptions": texts, "distance_scale": scale, "weights": dict.fromkeys(FEATURES, 0)}
    unweighted = CalibrationProfile.of(facts, tables)
    profile = replace(space.profile, calibration=unweighted)

    kinds = np.full(pictures.shape[:2], Kind.REGION, np.uint8)
    kinds[:, 0] = Kind.VIEW
    evidence = evidence_of(pictures.reshape(-1, views.shape[1]), profile).reshape(kinds.shape)
    scenes = Scenes(pictures, evidence, kinds, np.zeros((*kinds.shape, 4), np.float32))
    said = Captions(captions)
    phrases = _drawn(texts, FITTED_DESCRIPTIONS, random)
    phrases += _drawn(sorted(set(said.shared_phrases()) - set(texts)), FITTED_PHRASES, random)
    examples = examples_of(phrases, text_vectors(phrases), scenes, said, FittedCalibration(profile, unweighted))
    if examples.is_said.sum() < FEWEST_SAID:
        raise InvalidInput("The captions say too little to fit on. They have to be in English.")
    poor_fit = round(float(np.quantile(evidence_of(regions, profile)["fit"], POOR_SHARE)), 2)
    return CalibrationProfile.of(facts | {"weights": fitted_weights(examples), "poor_fit": poor_fit}, tables)


def _balanced(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A sample in which no subject is common. Among pictures of dogs, "a pet" would never stand out."""
    vectors = random.permutation(vectors)[:CANDIDATES]
    centred = unit(vectors - vectors.mean(axis=0))
    chances = np.exp(CROWDING * (centred @ centred.T - 1)).sum(axis=1, dtype=np.float64).clip(1) ** -2
    return random.choice(vectors, min(ORDINARY, len(vectors)), replace=False, p=chances / chances.sum())


def _drawn(texts: Sequence[str], count: int, random: np.random.Generator) -> list[str]:
    """One wording of each meaning."""
    meanings = {frozenset(words): text for text in texts if (words := english().content_words(text))}
    return random.permutation(list(meanings.values()))[:count].tolist()
