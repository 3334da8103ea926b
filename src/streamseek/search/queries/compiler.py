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
from streamseek.search.queries.colours import head_and_details
from streamseek.search.queries.lexicon import FILLERS, english
from streamseek.search.queries.limits_of_sight import as_seen, warnings_for
from streamseek.search.queries.parsing import Reading, parse
from streamseek.search.queries.probes import Phrase, Probe, Probes
from streamseek.search.queries.query import Query
from streamseek.search.queries.terms import Term
from streamseek.search.queries.vocabulary import general_vocabulary

REMEMBERED = 2048  # queries that are not encoded again
MAX_TERMS = 12  # words that ambiguation encodes one by one, which bounds its time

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
        self._english = english()
        self._stored: dict[str, np.ndarray] = {}
        self._vector = functools.lru_cache(REMEMBERED)(self._encode)
        self.compile = functools.lru_cache(REMEMBERED)(self._compile)
        if ambiguation:
            known = [text for text in general_vocabulary() if set(words_of(text)) - set(encoder.unknown_words(text))]
            self._vocabulary = self._stored_vectors(known)
            self._lexicon = self._vocabulary if (own := space.lexicon()) is None else own
            self._negatives = self._stored_vectors(negatives) if negatives else self._vocabulary

    def compile_labels(self, labels: Sequence[str]) -> Probes:
        """Each label is one phrase as it stands. Their vectors are worth keeping on disk."""
        texts = [Query(label).text or "" for label in labels]
        phrases = [Phrase(self._term(text, vector)) for text, vector in zip(texts, self._stored_vectors(texts))]
        pairs = zip(texts, phrases)
        return Probes([Probe(((phrase,),), unknown_words=self._unknown_words([text])) for text, phrase in pairs])

    def compile_fixed(self, texts: Sequence[str]) -> Probes:
        """Queries that every run asks, whose vectors are therefore kept on disk."""
        queries = [*map(Query, texts)]
        phrases = [phrase for query in queries for phrase in self._reading(query).phrases]
        self._stored |= zip(phrases, self._stored_vectors(phrases))
        return Probes([*map(self.compile, queries)])

    def _compile(self, query: Query) -> Probe:
        reading = self._reading(query)
        alternatives = [
            tuple(map(self._phrase, together)) for together in reading.alternatives if not query.description
        ]
        if query.text and query.description:
            vector = unit(self._vector(query.text) + self._vector(query.description))
            alternatives = [(Phrase(self._term(query.text, vector), text=query.text),)]
        example = np.frombuffer(query.example, np.float32) if query.example else None
        likeness = () if example is None else (Phrase(self._calibration.example_term(example)),)
        texts = [text for text in (query.text, query.description, *query.exclude) if text]
        return Probe(
            tuple((*together, *likeness) for together in alternatives or [()]),
            tuple(map(self._phrase, reading.excluded)),
            self._calibration.exclusion_lead,
            str(reading),
            tuple(dict.fromkeys(warning for text in texts for warning in warnings_for(text))),
            self._unknown_words([*reading.phrases, query.description or ""]),
        )

    def _reading(self, query: Query) -> Reading:
        """A description is of the whole text, which therefore stays one phrase."""
        if query.text and not query.description:
            reading = parse(as_seen(query.text), self._english)
        else:
            reading = Reading(((query.text,),) if query.text else ())
        excluded = [phrase for text in query.exclude for phrase in self._any_of(as_seen(text))]
        return Reading(reading.alternatives, (*reading.excluded, *excluded))

    def _any_of(self, text: str) -> list[str]:
        reading = parse(text, self._english)
        is_a_choice = not reading.excluded and all(len(together) == 1 for together in reading.alternatives)
        return reading.phrases if is_a_choice else [text]

    def _phrase(self, text: str) -> Phrase:
        term = self._term(text, self._vector(text))
        head, details = head_and_details(text, self._english)
        tests = tuple(filter(None, map(self._calibration.colour_test, details)))
        return Phrase(term, self._term(head, self._vector(head)) if tests else None, tests, text)

    def _encode(self, text: str) -> np.ndarray:
        known = self._calibration.known_vector(text.lower())
        known = self._stored.get(text) if known is None else known
        return self._encoder.encode(text) if known is None else known

    def _term(self, text: str, vector: np.ndarray) -> Term:
        if not self._ambiguation:
            return self._calibration.text_term(text, vector)
        left_out = FILLERS | set(self._encoder.unknown_words(text))
        words = [word for word in dict.fromkeys(words_of(text)) if word not in left_out][:MAX_TERMS]
        others = self._negatives[self._negatives @ vector < 0.999]
        terms = np.stack([vector, *map(self._vector, words)])
        return self._calibration.text_term(
            text, vector, ambiguate(terms, self._lexicon, others if len(others) else self._vocabulary)
        )

    def _unknown_words(self, texts: list[str]) -> tuple[str, ...]:
        unknown = tuple(dict.fromkeys(word for text in texts if text for word in self._encoder.unknown_words(text)))
        if unknown:
            log.warning("The word vectors do not know, and so leave out: %s", ", ".join(unknown))
        return unknown

    def _stored_vectors(self, texts: Sequence[str]) -> np.ndarray:
        key = repr((self._space.id, list(texts)))
        return cached_array("texts", key, lambda: np.stack([*map(self._encoder.encode, texts)]))
