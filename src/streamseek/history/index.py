"""A shortlist from millions of moments. Its full blocks are saved, and the rest are made from the store."""

import itertools
import threading

import numpy as np

from streamseek.history.index_block import IndexBlock, Products
from streamseek.history.moments import MomentStore, Scope
from streamseek.history.saved_blocks import SavedBlocks, ViewNumbers

BLOCK_COORDINATES = 6_000_000  # larger blocks search faster, and take more memory while they are made
FEW = 200  # fewer new moments than this wait for others, and are scored exactly meanwhile
# A rough pass leaves so many for each place on the shortlist, or this share of all. More misses fewer.
CANDIDATES = 25
LEAST_SHARE = 0.01
SAMPLED = 31  # one in so many rough estimates sets the bar. A prime, since streams may take turns
NO_END = 2**63 - 1


class MomentIndex:
    def __init__(self, store: MomentStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._blocks: list[IndexBlock] = []
        self._views = ViewNumbers()
        self._saved = SavedBlocks(store.database, store.space, self._views)

    def catch_up(self, at_most: int | None = None) -> bool:
        """Take in new moments, `at_most` so many blocks, and drop blocks that retention has emptied. True when done."""
        with self._lock:
            first = self._store.first_id()
            rounds = 0
            blocks = [block for block in self._blocks if block.ids[-1] >= first]
            while rounds != at_most and self._extend(blocks):
                rounds += 1
            self._blocks = blocks
            return rounds != at_most

    def clear(self) -> None:
        """After moments were erased or renamed. They are taken in anew."""
        with self._lock:
            self._blocks = []

    def shortlist(self, directions: list[np.ndarray], count: int, scope: Scope) -> list[int]:
        """The ids of the best `count` moments that start within the scope; with no direction, of the newest."""
        known = self._blocks
        blocks, places = self._within(known, scope)
        if not blocks:
            return self._waiting(known, scope)
        total = sum(map(len, places))
        if directions and total > count:
            products = Products(blocks, _joined(directions))
            if (share := max(CANDIDATES * count / total, LEAST_SHARE)) < 0.5:
                places = _roughly_best(products, places, share)
            ids = np.concatenate([block.ids[own] for block, own in zip(blocks, places)])
            values = np.concatenate([products.fine(at, own) for at, own in enumerate(places)])
            ids = ids[np.argpartition(values, -min(count, len(ids)))]
        else:
            ids = np.concatenate([block.ids[own[-count:]] for block, own in zip(blocks, places)])
        return ids[-count:].tolist() + self._waiting(known, scope)

    def spread(self, directions: list[np.ndarray], count: int, scope: Scope, edges: np.ndarray) -> list[int]:
        """About `count` of them: the best that each view starts between each two edges, and its last there."""
        known = self._blocks
        blocks, places = self._within(known, scope)
        if not blocks:
            return self._waiting(known, scope)
        found = [(block.ids[own], block.starts[own], block.views[own]) for block, own in zip(blocks, places)]
        ids, starts, views = map(np.concatenate, zip(*found))
        values = ids
        if directions:
            products = Products(blocks, _joined(directions))
            values = np.concatenate([products.fine(at, own) for at, own in enumerate(places)])
        groups = views.astype(np.int64) * (len(edges) + 1) + np.searchsorted(edges, starts)
        is_best = _ranks(groups, values) < max(count // len(np.unique(groups)), 1)
        is_chosen = is_best | (_ranks(groups, starts) == 0) | (len(ids) <= count)  # the last reaches into later steps
        return ids[is_chosen].tolist() + self._waiting(known, scope)

    def _within(self, blocks: list[IndexBlock], scope: Scope) -> tuple[list[IndexBlock], list[np.ndarray]]:
        """The blocks with moments that start within the scope, and the places of those in each."""
        wanted_views = np.array([scope.holds(*view) for view in self._views.names()], bool)
        views = None if wanted_views.all() else wanted_views
        found = [(block, own) for block in blocks if len(own := block.places_in(scope, views))]
        return [block for block, _ in found], [own for _, own in found]

    def _waiting(self, blocks: list[IndexBlock], scope: Scope) -> list[int]:
        newest = self._store.after(_last_id(blocks), 2 * FEW)
        return [m.id for m in newest if scope.since <= m.started_at <= scope.until and scope.holds(m.stream, m.zone)]

    def _extend(self, blocks: list[IndexBlock]) -> bool:
        """By a saved block, or by one for moments that have none. False if there is nothing to take in.

        New moments form small blocks, until those can be remade as a full one. The newest few wait, and
        `shortlist` adds them as they are.
        """
        after = _last_id(blocks)
        until = NO_END
        if saved := self._saved.next_range(after):
            until, last = saved
            if not self._store.extent(after, until, 1)[0]:
                if block := self._saved.load(last):
                    blocks.append(block)
                    return True
                until = last
        if not (following := self._store.after(after, 1)):
            return False
        small = list(itertools.takewhile(lambda block: not block.is_full, reversed(blocks)))
        room = BLOCK_COORDINATES // len(following[0].vector) - sum(len(block.ids) for block in small)
        count, last = self._store.extent(after, until, room)
        if count == room or (saved and count):
            del blocks[len(blocks) - len(small) :]
            after = _last_id(blocks)
            block = self._saved.make(after, last, lambda: self._block(after, last, is_full=True))
        elif count >= FEW:
            block = self._block(after, last, is_full=False)
        else:
            return False
        blocks += [block] if block else []
        return True

    def _block(self, after: int, last: int, is_full: bool) -> IndexBlock | None:
        if not (moments := self._store.between(after, last)):
            return None
        return IndexBlock.of(moments, self._views.of([(moment.stream, moment.zone) for moment in moments]), is_full)


def _joined(directions: list[np.ndarray]) -> np.ndarray:
    return np.sum([each / np.linalg.norm(each) for each in directions], axis=0)


def _roughly_best(products: Products, places: list[np.ndarray], share: float) -> list[np.ndarray]:
    """About this share of the places."""
    values = [products.rough(at, own) for at, own in enumerate(places)]
    bar = np.quantile(np.concatenate([own[::SAMPLED] for own in values]), 1 - share, method="lower")
    return [own[np.flatnonzero(estimates >= bar)] for own, estimates in zip(places, values)]


def _ranks(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's place within its group, from 0 for the highest."""
    order = np.lexsort((-values, groups))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _last_id(blocks: list[IndexBlock]) -> int:
    return int(blocks[-1].ids[-1]) if blocks else 0
