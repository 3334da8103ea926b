"""A shortlist from millions of moments, at two bits a coordinate. It is made from the store and never saved."""

import itertools
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from streamseek.history.moments import Moment, MomentStore, Scope
from streamseek.history.scenes import summaries_of

BLOCK_COORDINATES = 6_000_000  # larger blocks search faster, and take more memory while they are made
QUERY_BITS = 3  # each makes the shortlist more exact, and costs one more pass
FEW = 200  # fewer new moments than this wait for others, and are scored exactly meanwhile


@dataclass(frozen=True)
class IndexBlock:
    """Each coordinate is one of four levels around the block's own mean, held as two planes of bits."""

    ids: np.ndarray
    starts: np.ndarray
    views: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    planes: np.ndarray  # axes: bit (high, then low), 64-bit word, moment
    level_sums: np.ndarray
    is_full: bool

    def products(self, direction: np.ndarray) -> np.ndarray:
        """Estimated dot products. The direction is rounded to a few bits too, which leaves only bit counting."""
        weights = direction * self.spread
        step = 0.6 * max(float(weights.std()), 1e-12)
        top = 2**QUERY_BITS - 1
        levels = np.clip(np.rint(weights / step + top / 2), 0, top).astype(np.uint8)
        total = np.float32(-top / 2) * self.level_sums
        for bit in range(QUERY_BITS):
            counts = np.bitwise_count(self.planes & _words(levels >> bit & 1)[:, None]).sum(axis=1, dtype=np.uint16)
            total += np.float32(2**bit) * (2 * counts[0] + counts[1])
        return step * (total - 1.5 * np.float32((levels - top / 2).sum())) + direction @ self.mean


class MomentIndex:
    def __init__(self, store: MomentStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._blocks: list[IndexBlock] = []
        self._view_numbers: dict[tuple[str, str], int] = {}

    def catch_up(self, at_most: int | None = None) -> bool:
        """Take in new moments, `at_most` so many blocks, and drop blocks that retention has emptied. True when done.

        New moments form small blocks, until those can be remade as a full one. The newest few wait, and
        `shortlist` adds them as they are.
        """
        with self._lock:
            first = self._store.first_id()
            rounds = 0
            blocks = [block for block in self._blocks if block.ids[-1] >= first]
            while rounds != at_most:
                size = BLOCK_COORDINATES // len(blocks[-1].mean) if blocks else FEW
                small = list(itertools.takewhile(lambda block: not block.is_full, reversed(blocks)))
                room = size - sum(len(block.ids) for block in small)
                if len(new := self._store.after(_last_id(blocks), room)) < min(FEW, room):
                    break
                if is_full := bool(blocks) and len(new) == room:
                    del blocks[len(blocks) - len(small) :]
                    new = self._store.after(_last_id(blocks), size) if small else new
                blocks = [*blocks, self._block(new, is_full)]
                rounds = rounds + 1
            self._blocks = blocks
            return rounds != at_most

    def clear(self) -> None:
        """After moments were erased or renamed. They are taken in anew."""
        with self._lock:
            self._blocks = []

    def shortlist(self, directions: list[np.ndarray], count: int, scope: Scope) -> list[int]:
        """The ids of the best `count` moments that start within the scope; with no direction, of the newest."""
        blocks = self._blocks
        ids = np.zeros(0, np.int64)
        values = np.zeros(0)
        bar = -np.inf
        for block, wanted, own in self._estimates(blocks, directions, scope):
            wanted &= own > bar
            ids = np.concatenate([ids, block.ids[wanted]])
            values = np.concatenate([values, own[wanted]])
            if len(ids) > 2 * count:
                best = np.argpartition(-values, count)[:count]
                ids = ids[best]
                values = values[best]
                bar = values.min()
        return ids[np.argsort(-values)[:count]].tolist() + self._waiting(blocks, scope)

    def spread(self, directions: list[np.ndarray], count: int, scope: Scope, edges: np.ndarray) -> list[int]:
        """About `count` of them: the best that each view starts between each two edges, and its last there."""
        blocks = self._blocks
        found = [
            (block.ids[wanted], block.starts[wanted], block.views[wanted], own[wanted])
            for block, wanted, own in self._estimates(blocks, directions, scope)
        ]
        if not found:
            return self._waiting(blocks, scope)
        ids, starts, views, values = map(np.concatenate, zip(*found))
        groups = views.astype(np.int64) * (len(edges) + 1) + np.searchsorted(edges, starts)
        is_best = _ranks(groups, values) < max(count // len(np.unique(groups)), 1)
        is_chosen = is_best | (_ranks(groups, starts) == 0) | (len(ids) <= count)  # the last reaches into later steps
        return ids[is_chosen].tolist() + self._waiting(blocks, scope)

    def _estimates(
        self, blocks: list[IndexBlock], directions: list[np.ndarray], scope: Scope
    ) -> Iterator[tuple[IndexBlock, np.ndarray, np.ndarray]]:
        """Each block with moments that start within the scope, newest first: which those are, and how good all are."""
        views = np.array([scope.holds(*view) for view in list(self._view_numbers)])
        direction = np.sum([each / np.linalg.norm(each) for each in directions], axis=0)
        for block in reversed(blocks):
            wanted = (block.starts >= scope.since) & (block.starts <= scope.until) & views[block.views]
            if wanted.any():
                yield block, wanted, block.products(direction) if directions else block.ids

    def _waiting(self, blocks: list[IndexBlock], scope: Scope) -> list[int]:
        newest = self._store.after(_last_id(blocks), 2 * FEW)
        return [m.id for m in newest if scope.since <= m.started_at <= scope.until and scope.holds(m.stream, m.zone)]

    def _block(self, moments: list[Moment], is_full: bool) -> IndexBlock:
        vectors = summaries_of(moments)
        mean = vectors.mean(axis=0)
        vectors -= mean
        spread = np.sqrt(np.einsum("md,md->d", vectors, vectors) / len(vectors)) + 1e-9
        high = vectors >= 0
        low = high == (np.abs(vectors, out=vectors) >= spread)
        planes = np.stack([_words(high).T, _words(low).T]).copy()
        counts = np.bitwise_count(planes).sum(axis=1, dtype=np.uint16)
        views = [self._view_numbers.setdefault((m.stream, m.zone), len(self._view_numbers)) for m in moments]
        ids = np.array([moment.id for moment in moments])
        starts = np.array([moment.started_at for moment in moments])
        return IndexBlock(
            ids, starts, np.array(views, np.int32), mean, spread, planes, 2 * counts[0] + counts[1], is_full
        )


def _ranks(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's place within its group, from 0 for the highest."""
    order = np.lexsort((-values, groups))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _last_id(blocks: list[IndexBlock]) -> int:
    return int(blocks[-1].ids[-1]) if blocks else 0


def _words(bits: np.ndarray) -> np.ndarray:
    packed = np.packbits(bits, axis=-1)
    padding = [(0, 0)] * (bits.ndim - 1) + [(0, -packed.shape[-1] % 8)]
    return (np.pad(packed, padding) if padding[-1][1] else packed).view(np.uint64)
