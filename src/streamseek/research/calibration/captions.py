"""What people's captions say about whether a picture shows a phrase."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from streamseek.common.arrays import starts_of
from streamseek.research.calibration.phrases import phrases_in
from streamseek.search.queries.implications import Implications
from streamseek.search.queries.lexicon import english
from streamseek.search.queries.terms import FULLY

SAID = 1
UNSAID = 0  # which does not prove it absent: people leave most things out
DOUBTFUL = -1
SUGGESTED = 0.6  # a word that the captions suggest this strongly is doubtful


class Captions:
    def __init__(self, by_picture: Sequence[Sequence[str]]) -> None:
        self._by_picture = by_picture
        self._starts = starts_of([*map(len, by_picture)])
        self._implications = Implications([caption for own in by_picture for caption in own], english())

    def labels(self, words: Sequence[str]) -> np.ndarray:
        """For each picture. A phrase is said if one caption implies all its words, and doubtful if several do."""
        tables = np.stack([self._implications.table(word) for word in words])
        is_said = np.logical_or.reduceat((tables[..., 0] == FULLY).all(axis=0), self._starts)
        is_suggested = np.maximum.reduceat(tables[..., 1], self._starts, axis=1).min(axis=0) > SUGGESTED * FULLY
        return np.where(is_said, SAID, np.where(is_suggested, DOUBTFUL, UNSAID))

    def shared_phrases(self) -> list[str]:
        """Those that are said of at least two pictures."""
        cut = (set().union(*(phrases_in(caption, english()) for caption in own)) for own in self._by_picture)
        return sorted(phrase for phrase, count in Counter(each for own in cut for each in own).items() if count > 1)
