"""Which one stream to show a viewer: the papers' continuous retrieval."""

from numbers import Real

import numpy as np

from streamseek.common.errors import InvalidInput

NOTHING = -1
DEFAULT_SENSITIVITY = 0.5
# These hold at that sensitivity.
ENTER = 0.45  # the score at which a stream is chosen. Lower shows more, and more that is wrong
STAY = 0.08  # and down to which it is kept. Higher leaves sooner, and switches more
CLEARLY_BETTER = 0.45  # the lead with which another takes over from a stream that is only being kept
SENSITIVITY_POWER = 3.0  # how steeply the odds of those three fall as the sensitivity rises
LINGER_SECONDS = 2.0  # before nothing is shown. Longer sits out longer cutaways, and shows more that is wrong
SETTLED_SECONDS = 12.0  # a stream earns that by being shown this long. Shorter also lingers after mere clips


def best_stream(shown: np.ndarray, scores: np.ndarray, ranking: np.ndarray) -> np.ndarray:
    """Equation 7: always the highest score. There is a row for each stream and a column for each query."""
    return ranking.argmax(axis=0)


def follow(
    shown: np.ndarray, scores: np.ndarray, ranking: np.ndarray, sensitivity: float = DEFAULT_SENSITIVITY
) -> np.ndarray:
    """Stay while the stream is relevant, switch when it is not, and show `NOTHING` when none is.

    `ranking` holds the scores as demoted after cuts. A cut makes a stream a worse choice, and is no reason to leave.
    A sensitivity of 1 is `best_stream`.
    """
    if not len(scores):
        return np.full_like(shown, NOTHING)
    queries = np.arange(len(shown))
    best = ranking.argmax(axis=0)
    held = np.where(shown == NOTHING, 0, scores[shown, queries])
    offered = ranking[best, queries]
    enter, stay, lead = (_eased(score, sensitivity) for score in (ENTER, STAY, CLEARLY_BETTER))
    is_plainly_relevant = held >= max(enter, ENTER)
    stays = (is_plainly_relevant | ((held >= stay) & (offered < held + lead))) & (shown != NOTHING) & (sensitivity < 1)
    return np.where(stays, shown, np.where(offered >= enter, best, NOTHING))


def checked_sensitivity(sensitivity: float) -> float:
    if not isinstance(sensitivity, Real) or not 0 <= sensitivity <= 1:
        raise InvalidInput("`sensitivity` takes a number from 0 to 1.")
    return sensitivity


def _eased(score: float, sensitivity: float) -> float:
    odds = score / (1 - score) * ((1 - sensitivity) / max(sensitivity, 0.25)) ** SENSITIVITY_POWER
    return odds / (1 + odds)


class Lingering:
    """Keeps a settled viewer through a brief cutaway, unless another stream is worth showing."""

    def __init__(self, queries: int) -> None:
        self._shown_at = np.full(queries, np.inf)
        self._lost_at = np.full(queries, np.inf)

    @property
    def is_waiting(self) -> bool:
        return bool(np.isfinite(self._lost_at).any())

    def update(self, shown: np.ndarray, chosen: np.ndarray, now: float) -> np.ndarray:
        """What to show in place of what `follow` has chosen."""
        is_lost = (chosen == NOTHING) & (shown != NOTHING)
        self._lost_at = np.where(is_lost, np.minimum(self._lost_at, now), np.inf)
        lingers = is_lost & (now < self._lost_at + LINGER_SECONDS) & (now >= self._shown_at + SETTLED_SECONDS)
        self._lost_at[~lingers] = np.inf
        self._shown_at[(chosen != shown) & ~lingers] = now
        return np.where(lingers, shown, chosen)
