"""What every view shows now, as numbered rows that queries are scored against."""

import numpy as np

from streamseek.arrays import grown, unit
from streamseek.memory.base import Memory, MemoryBank
from streamseek.memory.frame import CurrentFrame
from streamseek.queries.judge import Judge
from streamseek.queries.probes import Probes, Scenes
from streamseek.retrieval.score_memory import ScoreMemory

# After a cut the old picture says little, though a third of cuts stay on the same subject.
DOUBT_DISCOUNT = 0.7
UNSEEN = -1.0


class Board:
    """`non_negative` says that the vectors are concept scores, which any memory can act on as they are."""

    def __init__(self, memory: Memory, judge: Judge, non_negative: bool = False) -> None:
        on_scores = memory.needs_non_negative and not non_negative
        self._bank = MemoryBank(CurrentFrame() if on_scores else memory)
        self._score_memory = ScoreMemory(memory) if on_scores else None
        self._judge, self._non_negative = judge, non_negative
        self._scenes: Scenes | None = None
        self._seen, self._doubt = np.zeros(0, bool), np.zeros(0, np.float32)

    def observe(
        self, rows: np.ndarray, looks: np.ndarray, seconds: np.ndarray, things: np.ndarray | None = None
    ) -> Scenes:
        """Take one look for each of these distinct rows, and return what they show now.

        `things` are the judge's for these looks, where a worker has worked them out already.
        """
        vectors = self._bank.update(rows, looks, seconds)
        vectors = vectors if self._non_negative else unit(vectors)
        new = self._judge.scenes(vectors, self._judge.things_in(looks) if things is None else things)
        self._make_room(rows.max() + 1)
        kept, size = self._scenes or Scenes(new.vectors[:0], new.evidence[:0]), len(self._seen)
        self._scenes = Scenes(grown(kept.vectors, size), grown(kept.evidence, size))
        self._scenes.vectors[rows], self._scenes.evidence[rows], self._seen[rows] = new.vectors, new.evidence, True
        if self._score_memory:
            self._score_memory.observe(rows, new, seconds)
        return new

    def doubt(self, rows: np.ndarray, likelihoods: np.ndarray) -> None:
        """Say how likely each view is to have changed since its last look."""
        self._make_room(rows.max() + 1)
        self._doubt[rows] = likelihoods

    def forget(self, row: int) -> None:
        self._bank.forget(row)
        self._seen[row : row + 1] = self._doubt[row : row + 1] = 0
        if self._score_memory:
            self._score_memory.forget(row)

    def vector(self, row: int) -> np.ndarray:
        assert self._scenes
        return unit(self._scenes.vectors[row])

    def scores(self, probes: Probes, size: int) -> np.ndarray:
        """For the first `size` rows, a column for each query. A row with no look scores `UNSEEN`."""
        scores = np.full((size, len(probes)), UNSEEN, np.float32)
        if self._scenes and (size := min(size, len(self._seen), len(self._scenes.vectors))):
            if self._score_memory:
                known = self._score_memory.scores(probes, size)
            else:
                known = probes.scores(Scenes(self._scenes.vectors[:size], self._scenes.evidence[:size]))
            trust = 1 - DOUBT_DISCOUNT * self._doubt[:size, None]
            np.multiply(known, trust, out=scores[:size], where=self._seen[:size, None])
        return scores

    def _make_room(self, size: int) -> None:
        self._seen, self._doubt = grown(self._seen, size), grown(self._doubt, size)
