"""Turns queries into probes, and remembers the recent ones."""

import functools
import logging
from collections.abc import Sequence

import numpy as np

from streamseek.common.arrays import unit
from streamseek.common.cache import cached_array
from streamseek.models.space import Space, TextEncoder
from streamseek.models.words import words_of
from streamseek.search.queries.ambiguation import ambiguate
from streamseek.search.queries.calibration import Calibration
from streamseek.search.queries.probes import Probe, Probes, Term
from streamseek.search.queries.query import Query
from streamseek.search.queries.vocabulary import general_vocabulary

REMEMBERED = 2048  # queries that are not encoded again
MAX_TERMS = 12  # words that ambiguation encodes one by one, which bounds its time
FILLERS = {"a", "an", "the", "of", "in", "on", "at", "to", "and", "with", "is", "are"}

log = logging.getLogger(__name__)


class Compiler:
    """With `ambiguation`, negatives come from the `negatives` other than the query, or else a general vocabulary."""

    def __init__(
        self,
        space: Space,
        encoder: TextEncoder,
        calibration: Calibration,
        ambiguation: bool = False,
        negatives: Sequence[str] = (),
    ) -> None:
        self._space = space
        self._encoder = encoder
        self._calibration = calibration
        self._ambiguation = ambiguation
        self._vector = functools.lru_cache(REMEMBERED)(encoder.encode)
        self.compile = functools.lru_cache(REMEMBERED)(self._compile)
        if ambiguation:
            known = [text for text in general_vocabulary() if set(words_of(text)) - set(encoder.unknown_words(text))]
            self._vocabulary = self._stored_vectors(known)
            self._lexicon = self._vocabulary if (own := space.lexicon()) is None else own
            self._negatives = self._stored_vectors(negatives) if negatives else self._vocabulary

    def compile_labels(self, labels: Sequence[str]) -> Probes:
        """For a data set's labels, whose vectors are worth keeping on disk."""
        texts = [Query(label).text or "" for label in labels]
        pairs = zip(texts, self._stored_vectors(texts))
        return Probes([Probe((self._term(text, vector),), (), self._unknown_words([text])) for text, vector in pairs])

    def _compile(self, query: Query) -> Probe:
        wanted = []
        if query.text:
            texts = [text for text in (query.text, query.description) if text]
            wanted.append(self._term(" ".join(texts), unit(np.sum([*map(self._vector, texts)], axis=0))))
        if query.example:
            wanted.append(self._calibration.example_term(np.frombuffer(query.example, np.float32)))
        excluded = tuple(self._term(text, self._vector(text)) for text in query.exclude)
        texts = [text for text in (query.text, query.description, *query.exclude) if text]
        return Probe(tuple(wanted), excluded, self._unknown_words(texts))

    def _term(self, text: str, vector: np.ndarray) -> Term:
        if not self._ambiguation:
            return self._calibration.text_term(text, vector)
        left_out = FILLERS | set(self._encoder.unknown_words(text))
        words = [word for word in dict.fromkeys(words_of(text)) if word not in left_out][:MAX_TERMS]
        others = self._negatives[self._negatives @ vector < 0.9999]
        terms = np.stack([vector, *map(self._vector, words)])
        return self._calibration.text_term(
            text, vector, ambiguate(terms, self._lexicon, others if len(others) else self._vocabulary)
        )

    def _unknown_words(self, texts: list[str]) -> tuple[str, ...]:
        unknown = tuple(dict.fromkeys(word for text in texts for word in self._encoder.unknown_words(text)))
        if unknown:
            log.warning("The word vectors do not know, and so leave out: %s", ", ".join(unknown))
        return unknown

    def _stored_vectors(self, texts: Sequence[str]) -> np.ndarray:
        key = repr((self._space.id, list(texts)))
        return cached_array("texts", key, lambda: np.stack([*map(self._encoder.encode, texts)]))
