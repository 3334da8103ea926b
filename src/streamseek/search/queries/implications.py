"""Which descriptions speak for a word: "a poodle on a lawn" implies "dog" and "animal", and suggests "pet"."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from streamseek.search.queries.lexicon import Lexicon
from streamseek.search.queries.terms import FULLY

REMEMBERED_WORDS = 4096


class Implications:
    """Suggestions count half for a word that `well_covered` texts imply: a road should not speak for "bus"."""

    def __init__(self, texts: Sequence[str], lexicon: Lexicon, well_covered: float = math.inf) -> None:
        self._well_covered = well_covered
        self._lexicon = lexicon
        self._words = [lexicon.content_words(text) for text in texts]
        self._implying = defaultdict[str, list[int]](list)
        for row, words in enumerate(self._words):
            for word in lexicon.with_implied(words):
                self._implying[word].append(row)
        self.table = functools.lru_cache(REMEMBERED_WORDS)(self._table)

    def saying(self, word: str) -> int:
        """How many of the texts hold the word itself."""
        return sum(word in self._words[row] for row in self._implying.get(word, ()))

    def agreed_words(self, rows: Sequence[int]) -> list[str]:
        """Those that one of these texts holds, and that the first and most of the rest imply."""
        votes = Counter(word for row in rows for word in self._lexicon.with_implied(self._words[row]))
        held = {word for row in rows for word in self._words[row]} & self._lexicon.with_implied(self._words[rows[0]])
        return sorted(word for word in held if votes[word] > len(rows) / 2)

    def _may_suggest(self, other: str, word: str) -> bool:
        """A car does not speak for "taxi", nor a bicycle for "cyclist"."""
        implied, others = (self._lexicon.with_implied([each]) for each in (word, other))
        return other not in implied and ("person" not in implied or "person" in others)

    def _table(self, word: str) -> np.ndarray:
        """A row for each text: how far it implies the word, and how far it suggests it."""
        table = np.zeros((len(self._words), 2), np.uint8)
        for other, weight in sorted(self._lexicon.suggested_by.get(word, {}).items(), key=lambda pair: pair[1]):
            if self._may_suggest(other, word):
                table[self._implying.get(other, []), 1] = round(FULLY * weight)
        if len(halves := word.split("_")) == 2:
            first, second = (self.table(self._lexicon.base(half))[:, 1] for half in halves)
            both = np.minimum(first, second)
            table[:, 1] = np.maximum(table[:, 1], both)
        implying = self._implying.get(word, [])
        table[:, 1] = table[:, 1] / (1 + len(implying) / self._well_covered)
        table[implying] = FULLY
        return table
