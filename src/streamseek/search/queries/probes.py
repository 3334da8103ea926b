"""Compiled queries: many at once are one matrix product away from their scores."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamseek.common.arrays import sigmoid, starts_of
from streamseek.models.descriptions import SHARPNESS
from streamseek.search.queries.lessons import Lesson
from streamseek.search.queries.scenes import Kind, Scenes
from streamseek.search.queries.terms import Term, Terms

MATCH = 0.5  # a score from here up says that the scene shows the query
REMEMBERED = 256  # queries
EXCLUSION_SLOPE = -3.0  # steeper leaves scores alone until the exclusion holds
MOST_FOR_COLOUR = 2.0  # log-odds that the right colour can add. The wrong one takes away without limit
HEAD_WEIGHT = 0.75  # a small subject is seldom clear enough for a whole phrase, so its head counts for this much
# A view or a region holds other things, with colours of their own. There the whole phrase leads.
AREA_WEIGHT = 0.4
AREA_LEAD = 1.1


class ColourTest(NamedTuple):
    vectors: np.ndarray  # of one wording with each colour
    wanted: np.ndarray  # which of them


@dataclass(frozen=True, eq=False)
class Phrase:
    """With colours, the `head` is the phrase without them. All are judged on the same part of the view."""

    term: Term
    head: Term | None = None
    colours: tuple[ColourTest, ...] = ()
    text: str = ""
    lesson: Lesson | None = None


@dataclass(frozen=True, eq=False)
class Probe:
    """One compiled query. It scores as its best alternative, and that as its weakest phrase or exclusion."""

    alternatives: tuple[tuple[Phrase, ...], ...]
    excluded: tuple[Phrase, ...] = ()
    exclusion_lead: float = 0.0  # log-odds by which something excluded counts sooner than it would match
    understood: str = ""
    warnings: tuple[str, ...] = ()
    unknown_words: tuple[str, ...] = ()

    @property
    def wanted_phrases(self) -> list[Phrase]:
        return list(dict.fromkeys(phrase for together in self.alternatives for phrase in together))

    @property
    def wanted(self) -> list[Term]:
        return [phrase.term for phrase in self.wanted_phrases]

    @property
    def is_rare(self) -> bool:
        return any(term.is_rare for term in self.wanted)


class Matches(NamedTuple):
    """A row for each scene and a column for each query."""

    scores: np.ndarray  # from 0 to 1
    slots: np.ndarray  # of the part that shows it


class Probes:
    def __init__(self, probes: Sequence[Probe]) -> None:
        self.key = tuple(probes)
        groups = [(together, probe) for probe in probes for together in probe.alternatives]
        uses = [(phrase, probe) for together, probe in groups for phrase in (*together, *probe.excluded)]
        phrases = {phrase: at for at, phrase in enumerate(dict.fromkeys(phrase for phrase, _ in uses))}
        self._coloured = [(at, phrase) for phrase, at in phrases.items() if phrase.head]
        self._lessons = [(at, phrase.lesson) for phrase, at in phrases.items() if phrase.lesson]
        heads = [phrase.head for phrase in phrases if phrase.head]
        self._terms = Terms([*(phrase.term for phrase in phrases), *heads])
        self._phrase_count = len(phrases)
        self._may_be_scenery = np.array(
            [bool(probe.wanted) and not any(term.should_move for term in probe.wanted) for probe in probes]
        )
        self._used = np.array([phrases[phrase] for phrase, _ in uses])
        self._is_excluded = np.array([phrase in probe.excluded for phrase, probe in uses])
        self._leads = np.array([probe.exclusion_lead for _, probe in uses], np.float32)
        self._first_uses = starts_of([len(together) + len(probe.excluded) for together, probe in groups])
        self._choices = np.array([len(probe.alternatives) for probe in probes])
        self._first_choices = starts_of(self._choices)

    def __len__(self) -> int:
        return len(self.key)

    def scores(self, scenes: Scenes) -> np.ndarray:
        return self.matches(scenes).scores

    def cosines(self, scenes: Scenes) -> np.ndarray:
        """Axes: scene, slot, phrase."""
        return self._terms.cosines(scenes)[..., : self._phrase_count]

    def matches(self, scenes: Scenes) -> Matches:
        by_part = self.phrase_odds(scenes)
        odds = by_part.max(axis=1)[:, self._used]
        slots = _showing_slots(by_part, scenes.kinds)[:, self._used]
        if len(self._used) > len(self) or self._is_excluded.any():
            odds = np.where(self._is_excluded, EXCLUSION_SLOPE * (odds + self._leads), odds)
            choices = np.minimum.reduceat(odds, self._first_uses, axis=1)
            odds = np.maximum.reduceat(choices, self._first_choices, axis=1)
            is_chosen = choices == odds.repeat(self._choices, axis=1)
            slots = (slots * ~self._is_excluded)[:, self._first_uses]
            slots = np.maximum.reduceat(slots * is_chosen, self._first_choices, axis=1)
        return Matches(sigmoid(odds), slots)

    def is_scenery(self, kinds: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Which matches are of something that stays, in a steady camera's view and not in a subject."""
        is_steady = np.isin(kinds, (Kind.SUBJECT, Kind.SCENERY)).any(axis=1, keepdims=True)
        return is_steady & self._may_be_scenery & (np.take_along_axis(kinds, slots, axis=1) != Kind.SUBJECT)

    def phrase_odds(self, scenes: Scenes) -> np.ndarray:
        """Axes: scene, slot, phrase."""
        odds = self._terms.odds(scenes)
        chances: dict[int, np.ndarray] = {}  # of each colour, by wording
        for head, (at, phrase) in enumerate(self._coloured, self._phrase_count):
            for test in phrase.colours:
                if id(test.vectors) not in chances:
                    chances[id(test.vectors)] = _colour_chances(scenes, test.vectors)
            right = np.min([chances[id(test.vectors)] @ test.wanted for test in phrase.colours], axis=0)
            for_colour = np.minimum(np.log(right + 1e-6) - np.log(1.001 - right), MOST_FOR_COLOUR)
            whole = odds[..., at]
            on_subject = np.maximum(whole, (1 - HEAD_WEIGHT) * whole + HEAD_WEIGHT * odds[..., head]) + for_colour
            odds[..., at] = np.where(
                scenes.kinds == Kind.SUBJECT, on_subject, whole + AREA_WEIGHT * for_colour + AREA_LEAD
            )
        for at, lesson in self._lessons:
            odds[..., at] += lesson.shift(scenes)
        return odds[..., : self._phrase_count]


@functools.lru_cache(REMEMBERED)
def probes_of(probe: Probe) -> Probes:
    """The same object each time, so that a query which is asked again only scores the views that have changed."""
    return Probes([probe])


def _colour_chances(scenes: Scenes, colours: np.ndarray) -> np.ndarray:
    cosines = (scenes.vectors.reshape(-1, colours.shape[1]) @ colours.T).reshape(*scenes.kinds.shape, -1)
    weights = np.exp(SHARPNESS * (cosines - cosines.max(axis=2, keepdims=True)))
    return weights / weights.sum(axis=2, keepdims=True)


def _showing_slots(odds: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """The best part. A subject that matches goes first, since its box says the most."""
    if odds.shape[1] == 1:
        return np.zeros(odds[:, 0].shape, np.uint8)
    is_matching_subject = (kinds == Kind.SUBJECT)[..., None] & (odds >= 0)
    return (odds + np.float32(1000) * is_matching_subject).argmax(axis=1).astype(np.uint8)
