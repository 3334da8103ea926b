"""What every view shows now, as numbered rows that queries are scored against."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from streamseek.analysers.parts import is_subject
from streamseek.common.arrays import grown, unit
from streamseek.models.descriptions import evidence_of
from streamseek.models.profile import ModelProfile
from streamseek.search.cuts import LIKELY_CUT, EarlierScenes, PendingCuts
from streamseek.search.memory.base import Memory, MemoryBank
from streamseek.search.memory.frame import CurrentFrame
from streamseek.search.memory.on_scores import ScoreMemory
from streamseek.search.queries.probes import Matches, Probes
from streamseek.search.queries.scenes import WHOLE_VIEWS, Kind, Scenes

UNSEEN = -1.0
PAIRS_AT_ONCE = 8192  # of a row and a query, which bounds the memory that many watches take


@dataclass
class KnownMatches:
    scores: np.ndarray
    slots: np.ndarray
    as_of: int = 0  # the index's count of changes


class SceneIndex:
    """`non_negative` says that the vectors are concept scores, which any memory can act on as they are."""

    def __init__(self, memory: Memory, profile: ModelProfile, non_negative: bool = False) -> None:
        on_scores = memory.needs_non_negative and not non_negative
        self._bank = MemoryBank(CurrentFrame() if on_scores else memory)
        self._score_memory = ScoreMemory(memory) if on_scores else None
        self._takes_parts = memory.takes_parts
        self._profile = profile
        self._non_negative = non_negative
        self._scenes: Scenes | None = None
        self._seen = np.zeros(0, bool)
        self._changes = 0
        self._changed_at = np.zeros(0, np.int64)
        self._known: WeakKeyDictionary[Probes, KnownMatches] = WeakKeyDictionary()
        self._earlier = EarlierScenes()

    def end_scenes(self, rows: np.ndarray, cut_likelihoods: np.ndarray) -> None:
        """Call this before observing these rows, with the likelihood that each was cut since its last look."""
        for row in rows[cut_likelihoods >= LIKELY_CUT].tolist():
            if self._scenes and self._seen[row : row + 1].any():
                self._earlier.add(row, self._scenes[[row]])

    def observe(
        self,
        rows: np.ndarray,
        vectors: np.ndarray,
        seconds: np.ndarray,
        parts: Sequence[np.ndarray] = (),
        is_glance: np.ndarray | None = None,
    ) -> None:
        """Take one look for each of these distinct rows."""
        for row, own in zip(rows.tolist(), parts if self._takes_parts else ()):
            if is_subject(own).any():  # however much it changes the picture, that is no cut
                self._bank.forget(row)
        remembered = self._bank.update(rows, vectors, seconds, is_glance)
        remembered = remembered if self._non_negative else unit(remembered)
        new = Scenes.of(remembered, evidence_of(remembered, self._profile), parts if self._takes_parts else ())
        self._scenes = (self._scenes or new[:0]).with_rows(rows, new)
        self._seen = grown(self._seen, rows.max() + 1)
        self._seen[rows] = True
        self._changes += 1
        self._changed_at = grown(self._changed_at, len(self._seen))
        self._changed_at[rows] = self._changes
        if self._score_memory:
            self._score_memory.observe(rows, new, seconds)

    def forget(self, row: int) -> None:
        self._bank.forget(row)
        self._earlier.forget(row)
        self._seen[row : row + 1] = False
        if self._score_memory:
            self._score_memory.forget(row)

    def vector(self, row: int) -> np.ndarray:
        assert self._scenes
        return unit(self._scenes.vectors[row, 0])

    def leading_vectors(self, rows: np.ndarray) -> np.ndarray:
        """Of these views as a whole, and of their subjects."""
        assert self._scenes
        scenes = self._scenes[rows]
        return scenes.vectors[np.isin(scenes.kinds, (*WHOLE_VIEWS, Kind.SUBJECT))]

    def parts(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """A copy, for the first `size` rows, of each slot's kind and box."""
        if not self._scenes:
            return np.zeros((size, 1), np.uint8), np.zeros((size, 1, 4))
        kinds, boxes = (grown(each[:size], size)[:size].copy() for each in (self._scenes.kinds, self._scenes.boxes))
        return kinds, boxes

    def scores(self, probes: Probes, size: int) -> np.ndarray:
        return self.matches(probes, size).scores

    def matches(self, probes: Probes, size: int) -> Matches:
        """For the first `size` rows, a column for each query. A row with no look scores `UNSEEN`."""
        scores = np.full((size, len(probes)), UNSEEN, np.float32)
        slots = np.zeros(scores.shape, np.uint8)
        if self._scenes and (size := min(size, len(self._seen))):
            if self._score_memory:
                found = self._score_memory.scores(probes, size)
            else:
                known = self._brought_up_to_date(probes, self._scenes)
                found = known.scores[:size]
                slots[:size] = known.slots[:size]
            np.copyto(scores[:size], found, where=self._seen[:size, None])
        return Matches(scores, slots)

    def agreement(self, probes: Probes, row: int) -> np.ndarray:
        """For choosing among one-phrase queries: the view's cosine plus its best part's.

        Calibration would only give each query a bias of its own.
        """
        assert self._scenes
        if self._score_memory:
            return self.scores(probes, row + 1)[row]
        cosines = probes.cosines(self._scenes[[row]])[0, self._scenes.kinds[row] != Kind.EMPTY]
        return cosines[0] + cosines[len(cosines) > 1 :].max(axis=0)

    def demoted(self, probes: Probes, scores: np.ndarray, cuts: PendingCuts) -> np.ndarray:
        """These `scores` as they rank while some views wait for the look after a cut."""
        return self._earlier.demoted(probes, scores, cuts)

    def _brought_up_to_date(self, probes: Probes, scenes: Scenes) -> KnownMatches:
        """Watches and followers ask again and again, so only the rows that have changed are scored."""
        none = (0, len(probes))
        known = self._known.setdefault(probes, KnownMatches(np.zeros(none, np.float32), np.zeros(none, np.uint8)))
        known.scores = grown(known.scores, len(self._seen))
        known.slots = grown(known.slots, len(self._seen))
        changed = np.flatnonzero(self._changed_at > known.as_of)
        step = max(PAIRS_AT_ONCE // len(probes), 1)
        for start in range(0, len(changed), step):
            rows = changed[start : start + step]
            is_a_run = rows[-1] - rows[0] == len(rows) - 1  # which needs no copy
            chosen = scenes[rows[0] : rows[-1] + 1] if is_a_run else scenes[rows]
            known.scores[rows], known.slots[rows] = probes.matches(chosen)
        known.as_of = self._changes
        return known
