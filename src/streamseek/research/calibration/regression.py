"""The weights of the calibration's features, by logistic regression on each picture's best part."""

import numpy as np

from streamseek.common.arrays import sigmoid
from streamseek.research.calibration.examples import Examples
from streamseek.search.queries.fitted_calibration import FEATURES

MENTION_CHANCE = 0.4  # that a phrase which holds is also said
# Captions say too little to show where even odds lie. So those are put where this share of unsaid pairs match.
UNSAID_MATCHES = 0.003
STEPS = 60
LONGEST_STEP = 0.5  # in any weight, since a picture's best part changes with the weights
RIDGE = 1e-4  # keeps a small set from giving extreme weights


def fitted_weights(examples: Examples) -> dict[str, float]:
    constant = FEATURES.index("constant")
    mean = examples.features.mean(axis=(0, 1), dtype=np.float64)
    scale = examples.features.std(axis=(0, 1), dtype=np.float64) + 1e-6
    mean[constant] = 0
    scale[constant] = 1
    features = ((examples.features - mean) / scale).astype(np.float32)
    weights = -5.0 * (np.arange(len(FEATURES)) == constant)
    for _ in range(STEPS):
        weights -= _step(weights, features, examples)
    weights /= scale
    odds = (examples.features @ weights).max(axis=1)
    unsaid = ~examples.is_said
    even = np.quantile(odds[unsaid], 1 - UNSAID_MATCHES, weights=examples.stands_for[unsaid], method="inverted_cdf")
    weights[constant] -= even
    return dict(zip(FEATURES, weights.round(4).tolist()))


def _step(weights: np.ndarray, features: np.ndarray, examples: Examples) -> np.ndarray:
    """Of Fisher scoring. An unsaid phrase may still hold, so even a sure one is only said at `MENTION_CHANCE`."""
    by_part = (features.reshape(-1, len(weights)) @ weights.astype(np.float32)).reshape(features.shape[:2])
    best = features[np.arange(len(features)), by_part.argmax(axis=1)]
    holds = sigmoid(best @ weights)
    said = MENTION_CHANCE * holds
    shares = examples.weights / examples.weights[examples.is_said].sum() * (1 - holds) / (1 - said)
    gradient = (shares * (said - examples.is_said)) @ best + 2 * RIDGE * weights
    information = (best.T * (shares * said * (1 - holds))) @ best + 2 * RIDGE * np.eye(len(weights))
    step = np.linalg.solve(information, gradient)
    return step / max(np.abs(step).max() / LONGEST_STEP, 1)
