"""A memory that runs on each query's scores, for memories that cannot take signed vectors.

A query that is asked for the first time has no past, so recent looks are kept and replayed for it.
"""

import itertools
from collections import OrderedDict, deque
from dataclasses import dataclass

import numpy as np

from streamseek.common.arrays import grown
from streamseek.search.memory.base import Memory, MemoryBank
from streamseek.search.queries.probes import Probe, Probes
from streamseek.search.queries.scenes import Scenes

KEPT_LOOKS = 4096  # how much past a new query has. More makes its first answer slower
KEPT_QUERIES = 256  # an older one starts afresh

Batch = tuple[np.ndarray, Scenes, np.ndarray]  # rows, scenes, seconds


@dataclass
class QueryMemory:
    bank: MemoryBank
    scores: np.ndarray
    batches_seen: int = 0


class ScoreMemory:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._batches: deque[Batch] = deque()
        self._batches_dropped = 0
        self._looks = 0
        self._first_batch = np.zeros(0, int)  # for each row; earlier looks were of another stream
        self._queries: OrderedDict[tuple[Probe, ...], QueryMemory] = OrderedDict()

    def observe(self, rows: np.ndarray, scenes: Scenes, seconds: np.ndarray) -> None:
        while self._batches and self._looks - len(self._batches[0][0]) >= max(KEPT_LOOKS, 4 * len(self._first_batch)):
            self._looks -= len(self._batches.popleft()[0])
            self._batches_dropped += 1
        self._first_batch = grown(self._first_batch, rows.max() + 1)
        self._batches.append((rows, scenes, seconds))
        self._looks += len(rows)

    def forget(self, row: int) -> None:
        self._first_batch[row : row + 1] = self._batches_dropped + len(self._batches)
        for progress in self._queries.values():
            progress.bank.forget(row)

    def scores(self, probes: Probes, size: int) -> np.ndarray:
        progress = self._queries.pop(probes.key, None)
        progress = progress or QueryMemory(MemoryBank(self._memory), np.zeros((0, len(probes)), np.float32))
        self._queries[probes.key] = progress
        if len(self._queries) > KEPT_QUERIES:
            self._queries.popitem(last=False)
        progress.scores = grown(progress.scores, max(size, len(self._first_batch)))
        skipped = max(progress.batches_seen - self._batches_dropped, 0)
        unseen = itertools.islice(self._batches, skipped, None)
        for number, (rows, scenes, seconds) in enumerate(unseen, self._batches_dropped + skipped):
            if (current := self._first_batch[rows] <= number).any():
                scores = probes.scores(scenes)[current]
                progress.scores[rows[current]] = progress.bank.update(rows[current], scores, seconds[current])
        progress.batches_seen = self._batches_dropped + len(self._batches)
        return progress.scores[:size]
