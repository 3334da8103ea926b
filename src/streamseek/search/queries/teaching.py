"""From judged pictures to a probe that has learnt from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from streamseek.common.arrays import packed, unit, unpacked
from streamseek.models.descriptions import evidence_of
from streamseek.models.profile import ModelProfile
from streamseek.search.queries.calibration import Calibration
from streamseek.search.queries.lessons import MARGIN, lesson_from
from streamseek.search.queries.probes import Phrase, Probe, Probes
from streamseek.search.queries.scenes import Scenes

# A mistake often shows in several regions of its picture, and would go on in any that was left out.
TELLING_ODDS = 4.0  # below a match, or below the best part where none matches
SAME_PART = 0.985  # a cosine from which a second vector adds nothing


class Example(NamedTuple):
    """Some parts of one look."""

    vectors: np.ndarray
    kinds: np.ndarray

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        rows = np.frombuffer(content, np.int8, offset=1).reshape(content[0], -1)
        return cls(unpacked(rows[:, 1:]), rows[:, 0].astype(np.uint8))

    @classmethod
    def joined(cls, examples: Sequence[Example]) -> Self:
        return cls(*(np.concatenate(column) for column in zip(*examples)))

    def to_bytes(self) -> bytes:
        """Their number, and then the kind and the packed vector of each."""
        rows = np.column_stack([self.kinds.astype(np.int8), packed(unit(self.vectors.astype(np.float32)))])
        return bytes([len(rows)]) + rows.tobytes()

    def scenes(self, profile: ModelProfile) -> Scenes:
        """One for each part."""
        vectors = self.vectors.astype(np.float32)
        return Scenes.of_lone_parts(vectors, evidence_of(vectors, profile), self.kinds)


def most_telling(example: Example, probe: Probe, profile: ModelProfile) -> Example:
    """The parts that are most like the query, the best first, and none twice."""
    odds = _odds(probe.wanted_phrases, example.scenes(profile)).max(axis=1)
    vectors = unit(example.vectors.astype(np.float32))
    kept: list[int] = []
    for at in np.argsort(-odds, kind="stable").tolist():
        is_telling = odds[at] > min(odds.max(), 0) - TELLING_ODDS
        if is_telling and (vectors[kept] @ vectors[at]).max(initial=0) < SAME_PART:
            kept.append(at)
    return Example(example.vectors[kept], example.kinds[kept])


def taught(probe: Probe, judged: Sequence[tuple[Example, bool]], threshold: float, calibration: Calibration) -> Probe:
    """Each example comes with whether it shows the query. `threshold` is where the asker says yes, in log-odds."""
    if not judged:
        return probe
    scenes = Example.joined([example for example, _ in judged]).scenes(calibration.profile)
    counts = [len(example.kinds) for example, _ in judged]
    is_right = np.repeat([shows_it for _, shows_it in judged], counts)
    phrases = probe.wanted_phrases
    odds = _odds(phrases, scenes) - threshold
    # Of a right picture, only what is likeliest to be the thing counts. The rest is its surroundings.
    best = np.repeat([own.max() for own in np.split(odds, np.cumsum(counts)[:-1])], counts)
    counts_for = ~is_right[:, None] | (odds >= np.minimum(best[:, None] - 1, 0))
    counts_for &= is_right[:, None] | (odds > -MARGIN)
    directions = calibration.likeness.directions(scenes)[:, 0]

    def with_lesson(phrase: Phrase) -> Phrase:
        own = counts_for[:, phrases.index(phrase)]
        examples = directions[own], is_right[own], odds[own, phrases.index(phrase)]
        simulated = calibration.simulated_examples(phrase.term)
        return replace(phrase, lesson=lesson_from(calibration.likeness, *examples, simulated)) if own.any() else phrase

    return replace(probe, alternatives=tuple(tuple(map(with_lesson, together)) for together in probe.alternatives))


def best_wording(probe: Probe, example: Example, profile: ModelProfile) -> str:
    """Of a query's alternatives, the one that the example shows best."""
    together = probe.alternatives[0]
    if len(probe.alternatives) > 1:
        odds = dict(zip(probe.wanted_phrases, _odds(probe.wanted_phrases, example.scenes(profile)).max(axis=0)))
        together = max(probe.alternatives, key=lambda phrases: max(odds[phrase] for phrase in phrases))
    return " and ".join(phrase.text for phrase in together if phrase.text)


def _odds(phrases: list[Phrase], scenes: Scenes) -> np.ndarray:
    """Axes: scene, phrase. Finite even for a kind of part that a phrase is never judged on."""
    return np.maximum(Probes([Probe(((phrase,),)) for phrase in phrases]).phrase_odds(scenes)[:, 0], -100)
