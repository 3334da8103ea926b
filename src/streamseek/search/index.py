"""What every view shows now, as numbered rows that queries are scored against."""

import numpy as np

from streamseek.common.arrays import grown, unit
from streamseek.models.descriptions import things_in
from streamseek.search.cuts import LIKELY_CUT, EarlierScenes, PendingCuts
from streamseek.search.memory.base import Memory, MemoryBank
from streamseek.search.memory.frame import CurrentFrame
from streamseek.search.memory.on_scores import ScoreMemory
from streamseek.search.queries.calibration import Calibration
from streamseek.search.queries.probes import Probes, Scenes

UNSEEN = -1.0


class SceneIndex:
    """`non_negative` says that the vectors are concept scores, which any memory can act on as they are."""

    def __init__(self, memory: Memory, calibration: Calibration, non_negative: bool = False) -> None:
        on_scores = memory.needs_non_negative and not non_negative
        self._bank = MemoryBank(CurrentFrame() if on_scores else memory)
        self._score_memory = ScoreMemory(memory) if on_scores else None
        self._calibration = calibration
        self._non_negative = non_negative
        self._scenes: Scenes | None = None
        self._seen = np.zeros(0, bool)
        self._earlier = EarlierScenes()

    def end_scenes(self, rows: np.ndarray, cut_likelihoods: np.ndarray) -> None:
        """Call this before observing these rows, with the likelihood that each was cut since its last look."""
        for row in rows[cut_likelihoods >= LIKELY_CUT].tolist():
            if self._scenes and self._seen[row : row + 1].any():
                self._earlier.add(row, Scenes(self._scenes.vectors[[row]], self._scenes.evidence[[row]]))

    def observe(
        self, rows: np.ndarray, vectors: np.ndarray, seconds: np.ndarray, things: np.ndarray | None = None
    ) -> None:
        """Take one look for each of these distinct rows. Give its `things` where they are known already."""
        remembered = self._bank.update(rows, vectors, seconds)
        if things is None:
            things = things_in(vectors, self._calibration.profile)
        new = self._calibration.scenes(remembered if self._non_negative else unit(remembered), things)
        self._seen = grown(self._seen, rows.max() + 1)
        kept = self._scenes or Scenes(new.vectors[:0], new.evidence[:0])
        self._scenes = Scenes(grown(kept.vectors, len(self._seen)), grown(kept.evidence, len(self._seen)))
        self._scenes.vectors[rows] = new.vectors
        self._scenes.evidence[rows] = new.evidence
        self._seen[rows] = True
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
        return unit(self._scenes.vectors[row])

    def scores(self, probes: Probes, size: int) -> np.ndarray:
        """For the first `size` rows, a column for each query. A row with no look scores `UNSEEN`."""
        scores = np.full((size, len(probes)), UNSEEN, np.float32)
        if self._scenes and (size := min(size, len(self._seen))):
            if self._score_memory:
                known = self._score_memory.scores(probes, size)
            else:
                known = probes.scores(Scenes(self._scenes.vectors[:size], self._scenes.evidence[:size]))
            np.copyto(scores[:size], known, where=self._seen[:size, None])
        return scores

    def demoted(self, probes: Probes, scores: np.ndarray, cuts: PendingCuts) -> np.ndarray:
        """These `scores` as they rank while some views wait for the look after a cut."""
        return self._earlier.demoted(probes, scores, cuts)
