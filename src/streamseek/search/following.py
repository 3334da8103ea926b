"""Which one stream to show a viewer: the papers' continuous retrieval."""

import numpy as np

NOTHING = -1
ENTER = 0.45  # the score at which a stream is chosen. Lower shows more, and more that is wrong
STAY = 0.08  # and down to which it is kept. Higher leaves sooner, and switches more
CLEARLY_BETTER = 0.45  # the lead with which another takes over from a stream that is only being kept


def best_stream(shown: np.ndarray, scores: np.ndarray, ranking: np.ndarray) -> np.ndarray:
    """Equation 7: always the highest score. There is a row for each stream and a column for each query."""
    return ranking.argmax(axis=0)


def follow(shown: np.ndarray, scores: np.ndarray, ranking: np.ndarray) -> np.ndarray:
    """Stay while the stream is relevant, switch when it is not, and show `NOTHING` when none is.

    `ranking` holds the scores as demoted after cuts. A cut makes a stream a worse choice, and is no reason to leave.
    """
    if not len(scores):
        return np.full_like(shown, NOTHING)
    queries = np.arange(len(shown))
    best = ranking.argmax(axis=0)
    held = np.where(shown == NOTHING, 0, scores[shown, queries])
    offered = ranking[best, queries]
    stays = (held >= ENTER) | ((held >= STAY) & (offered < held + CLEARLY_BETTER))
    return np.where(stays, shown, np.where(offered >= ENTER, best, NOTHING))
