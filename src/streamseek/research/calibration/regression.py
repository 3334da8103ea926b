"""The weights of the calibration's features, by logistic regression on each picture's best part."""

import numpy as np
from scipy import optimize, special

from streamseek.research.calibration.examples import Examples
from streamseek.search.queries.fitted_calibration import FEATURES

MENTION_CHANCE = 0.4  # that a phrase which holds is also said
# Captions say too little to show where even odds lie. So those are put where this share of unsaid pairs match.
UNSAID_MATCHES = 0.0033
RIDGE = 1e-4  # keeps a small set from giving extreme weights


def fitted_weights(examples: Examples) -> dict[str, float]:
    constant = FEATURES.index("constant")
    mean = examples.features.mean(axis=(0, 1), dtype=np.float64)
    scale = examples.features.std(axis=(0, 1), dtype=np.float64) + 1e-6
    mean[constant] = 0
    scale[constant] = 1
    features = ((examples.features - mean) / scale).astype(np.float32)
    start = -5.0 * (np.arange(len(FEATURES)) == constant)
    weights = optimize.minimize(_loss, start, (features, examples), "L-BFGS-B", jac=True).x / scale
    odds = (examples.features @ weights).max(axis=1)
    unsaid = ~examples.is_said
    even = np.quantile(odds[unsaid], 1 - UNSAID_MATCHES, weights=examples.stands_for[unsaid], method="inverted_cdf")
    weights[constant] -= even
    return dict(zip(FEATURES, weights.round(4).tolist()))


def _loss(weights: np.ndarray, features: np.ndarray, examples: Examples) -> tuple[float, np.ndarray]:
    """And its gradient. An unsaid phrase may still hold, so even a sure one is said only at the chance of a mention."""
    by_part = (features.reshape(-1, len(weights)) @ weights.astype(np.float32)).reshape(features.shape[:2])
    best = features[np.arange(len(features)), by_part.argmax(axis=1)]
    holds = special.expit(best @ weights)
    said = np.maximum(holds * MENTION_CHANCE, 1e-12)
    shares = examples.weights / examples.weights[examples.is_said].sum()
    loss = -shares @ np.log(np.where(examples.is_said, said, 1 - said))
    slopes = (1 - holds) * np.where(examples.is_said, -1, said / (1 - said))
    return loss + RIDGE * weights @ weights, (shares * slopes) @ best + 2 * RIDGE * weights
