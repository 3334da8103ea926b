"""Which one stream to show a viewer: the papers' continuous retrieval."""

import numpy as np

NOTHING = -1
ENTER, STAY = 0.45, 0.08  # a stream needs more to be chosen than to be kept
CLEARLY_BETTER = 0.45


def best_stream(shown: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Equation 7: always the highest score. `scores` has a row for each stream and a column for each query."""
    return scores.argmax(axis=0)


def follow(shown: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Stay while the stream is relevant, switch when it is not, and show `NOTHING` when none is."""
    if not len(scores):
        return np.full_like(shown, NOTHING)
    queries, best = np.arange(len(shown)), scores.argmax(axis=0)
    held, offered = np.where(shown == NOTHING, 0, scores[shown, queries]), scores[best, queries]
    stays = (held >= ENTER) | ((held >= STAY) & (offered < held + CLEARLY_BETTER))
    return np.where(stays, shown, np.where(offered >= ENTER, best, NOTHING))
