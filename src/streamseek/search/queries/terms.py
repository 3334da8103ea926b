"""From the parts of scenes to the log-odds that each shows one thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamseek.common.arrays import sigmoid, starts_of
from streamseek.models.descriptions import SHARPNESS
from streamseek.search.queries.scenes import Scenes

FULLY = 255  # in a table of implications
# A term that beats every description may only lack a close rival. Higher finds more rare things, and more look-alikes.
OWN_VOTE = 0.6


class EvidenceWeights(NamedTuple):
    fit: float = 0.0  # of the best descriptions
    implied: float = 0.0  # the root of the share of descriptions that imply the term's least supported word
    suggested: float = 0.0  # the same for those that at least suggest it


@dataclass(frozen=True, eq=False)
class Term:
    """The log-odds are `gain · cosine + bias`, plus what the part's evidence says."""

    vector: np.ndarray
    gain: np.ndarray  # for each `Kind` of part
    bias: np.ndarray
    weights: EvidenceWeights = EvidenceWeights()  # noqa: RUF009
    # For each word, a row for each description: how far it implies the word, and how far it suggests it.
    words: tuple[np.ndarray, ...] = ()
    offset: float = 0.0  # added to the cosine, where the vector is a classifier's
    should_move: bool = False  # as a person does, and a wall does not
    is_rare: bool = False  # among what pictures show


class Terms:
    """Every result has the axes scene, slot and term."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._vectors = np.stack([term.vector for term in terms], dtype=np.float32)
        self._offsets = np.array([term.offset for term in terms], np.float32)
        self._gain = np.column_stack([term.gain for term in terms]).astype(np.float32)
        self._bias = np.column_stack([term.bias for term in terms]).astype(np.float32)
        self._weights = np.array([term.weights for term in terms], np.float32).T
        words = {id(word): word for term in terms for word in term.words}
        columns = {key: at for at, key in enumerate(words)}
        self._table = np.stack([*words.values()], axis=2) if words else None
        self._worded = np.flatnonzero([len(term.words) for term in terms])
        self._columns = np.array([columns[id(word)] for term in terms for word in term.words], int)
        self._starts = starts_of([len(term.words) for term in terms if term.words])

    def odds(self, scenes: Scenes) -> np.ndarray:
        fit, implied, suggested = self._weights
        cosines = self.cosines(scenes)
        odds = self._gain[scenes.kinds] * cosines + self._bias[scenes.kinds]
        if self._weights.any():
            support = self.support(scenes, cosines)
            odds += fit * scenes.evidence["fit"][..., None] + implied * support[0] + suggested * support[1]
        return odds

    def cosines(self, scenes: Scenes) -> np.ndarray:
        flat = scenes.vectors.reshape(-1, scenes.vectors.shape[2])
        return (flat @ self._vectors.T).reshape(*scenes.kinds.shape, -1) + self._offsets

    def support(self, scenes: Scenes, cosines: np.ndarray) -> np.ndarray:
        """What `implied` and `suggested` weigh, along a further first axis."""
        support = np.zeros((2, *scenes.kinds.shape, len(self._vectors)), np.float32)
        if self._table is not None:
            evidence = scenes.evidence.ravel()
            implying = self._table.reshape(len(self._table), -1).take(evidence["nearest"], axis=0)
            shares = evidence["shares"].astype(np.float32)[:, None, :] @ implying.astype(np.float32)
            by_word = shares.reshape(*scenes.kinds.shape, 2, -1)[..., self._columns]
            least = np.minimum.reduceat(by_word, self._starts, axis=3)
            support[..., self._worded] = np.moveaxis(least / FULLY, 2, 0)
        # The term is a description too, which is all the support that a rare word can get.
        own_share = OWN_VOTE * sigmoid(SHARPNESS * cosines - scenes.evidence["fit"][..., None])
        return np.sqrt(support + (1 - support) * own_share)
