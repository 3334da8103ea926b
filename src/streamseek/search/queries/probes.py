"""Compiled queries: many at once are one matrix product away from their scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streamseek.common.arrays import sigmoid

MATCH = 0.5  # a score from here up says that the scene shows the query
# The columns of a scene's evidence, the last of which is one for each everyday thing.
RIVAL = 0
NO_THING = 1
FIRST_THING = 2
# Something excluded counts on less evidence than a match needs, and then counts sharply.
EXCLUSION_LEAD = 3.0  # in log-odds. Higher excludes more
EXCLUDED_THING_LEAD = 1.5  # the same for an everyday thing
EXCLUSION_SLOPE = -3.0  # steeper leaves scores alone until the exclusion holds


@dataclass(frozen=True)
class Scenes:
    vectors: np.ndarray
    evidence: np.ndarray  # what the calibration found in each, whatever the query


@dataclass(frozen=True, eq=False)
class Term:
    """How to get the log-odds that a scene shows one thing, from the scene's cosine with `vector`.

    They are `gain · cosine + bias`, unless rival descriptions fit better by more than `rival_lead`,
    and never less than the scene's evidence for the everyday `thing`.
    """

    vector: np.ndarray
    gain: float
    bias: float
    rival_lead: float = math.inf
    rival_gain: float = 1.0
    thing: int = NO_THING


@dataclass(frozen=True, eq=False)
class Probe:
    """One compiled query. Its score is that of its weakest part."""

    wanted: tuple[Term, ...]
    excluded: tuple[Term, ...] = ()
    unknown_words: tuple[str, ...] = ()


class Probes:
    def __init__(self, probes: Sequence[Probe]) -> None:
        self.key = tuple(probes)
        terms = [term for probe in probes for term in (*probe.wanted, *probe.excluded)]
        self._starts = np.cumsum([0, *(len(probe.wanted) + len(probe.excluded) for probe in probes)])[:-1]
        self._excluded = np.array(
            [term in probe.excluded for probe in probes for term in probe.wanted + probe.excluded]
        )
        self._vectors = np.stack([term.vector for term in terms], dtype=np.float32)
        numbers = np.array([(term.gain, term.bias, term.rival_lead, term.rival_gain) for term in terms], np.float32)
        self._gain, self._bias, self._rival_lead, self._rival_gain = numbers.T
        self._bias = self._bias + self._excluded * np.float32(EXCLUSION_LEAD - EXCLUDED_THING_LEAD)
        self._rival_lead = np.where(self._excluded, np.float32(np.inf), self._rival_lead)
        self._thing = np.array([term.thing for term in terms])
        self.needs_things = bool((self._thing != NO_THING).any())

    def __len__(self) -> int:
        return len(self.key)

    def scores(self, scenes: Scenes) -> np.ndarray:
        """From 0 to 1: a row for each scene and a column for each query."""
        cosines = scenes.vectors @ self._vectors.T
        against_rivals = self._rival_gain * (cosines - scenes.evidence[:, [RIVAL]] + self._rival_lead)
        odds = np.maximum(
            np.minimum(self._gain * cosines + self._bias, against_rivals), scenes.evidence[:, self._thing]
        )
        if len(self._bias) > len(self):
            odds = np.where(self._excluded, EXCLUSION_SLOPE * (odds + EXCLUDED_THING_LEAD), odds)
            odds = np.minimum.reduceat(odds, self._starts, axis=1)
        return sigmoid(odds)
