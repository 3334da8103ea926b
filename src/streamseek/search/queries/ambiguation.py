"""Query ambiguation (2017, equation 6): a query as a region of the space instead of a point."""

from typing import NamedTuple

import numpy as np

from streamseek.common.arrays import unit

POSITIVES = 128  # simulated points. More make the classifier steadier, and a new query slower
NEGATIVES = 512
NOISE = 0.3  # β: the length of each point's random perturbation
TERM_CHANCE = 0.5  # of being in a point's subset
RELATED_CHANCE = 0.2  # the same for a related term. Higher widens the query
LEXICON_PER_RELATED = 700  # a larger lexicon has more entries close to a query
RIDGE = 0.005  # higher keeps the classifier nearer to the difference of the two means


class Classifier(NamedTuple):
    """`weights · x + offset`, on the scale of the plain query's cosine."""

    weights: np.ndarray
    offset: float


def ambiguate(terms: np.ndarray, lexicon: np.ndarray, unrelated: np.ndarray) -> Classifier:
    """`terms` are the whole query's vector and then its words'. Related terms are the nearest in `lexicon`."""
    query = terms[0]
    random = np.random.default_rng(0)
    positives = simulated_positives(terms, lexicon, POSITIVES, random)
    first, second = random.integers(len(unrelated), size=(2, NEGATIVES))
    second[::2] = first[::2]  # half the negatives are one term, half the mean of two
    negatives = unrelated[first] + unrelated[second]
    points = unit(np.concatenate([positives, negatives]))
    points = unit(points + NOISE * unit(random.standard_normal(points.shape, np.float32)))
    # Simulated points are only a guess at pictures, so the classifier is drawn halfway to the plain query.
    weights = unit(_least_squares(points, np.arange(len(points)) < POSITIVES)) + query
    own = points @ weights
    plain = points @ query
    gain = plain.std() / own.std()
    return Classifier(gain * weights, float(plain.mean() - gain * own.mean()))


def simulated_positives(terms: np.ndarray, lexicon: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Sums of random subsets of the terms and of those related to the first."""
    related = lexicon[np.argsort(-(lexicon @ terms[0]), kind="stable")[: len(lexicon) // LEXICON_PER_RELATED + 2]]
    chances = np.r_[np.full(len(terms), TERM_CHANCE), np.full(len(related), RELATED_CHANCE)]
    subsets = random.random((count, len(chances))) < chances
    subsets[~subsets[:, : len(terms)].any(axis=1), 0] = True
    return subsets.astype(np.float32) @ np.concatenate([terms, related])


def _least_squares(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A ridge classifier, solved in its dual form so that the space's width hardly matters."""
    centred = points - points.mean(axis=0)
    gram = centred @ centred.T + RIDGE * len(points) * np.eye(len(points), dtype=np.float32)
    return np.linalg.solve(gram, (targets - targets.mean()).astype(np.float32)) @ centred
