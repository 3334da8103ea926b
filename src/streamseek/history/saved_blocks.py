"""The index's full blocks in the store, whose triggers delete one together with any of its moments."""

import contextlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import safetensors.numpy

from streamseek.common.errors import Unavailable
from streamseek.history.index_block import IndexBlock, ViewName
from streamseek.store.database import Database

ARRAYS = ("ids", "starts", "views", "mean", "spread", "planes", "level_sums")


class ViewNumbers:
    """Small numbers for views, which hold for one run."""

    def __init__(self) -> None:
        self._numbers: dict[ViewName, int] = {}

    def of(self, views: Sequence[ViewName]) -> np.ndarray:
        return np.array([self._numbers.setdefault(view, len(self._numbers)) for view in views], np.int32)

    def names(self) -> list[ViewName]:
        return list(self._numbers)


class SavedBlocks:
    """Of one space. Each is for the ids after one, up to its last."""

    def __init__(self, database: Database, space_id: str, views: ViewNumbers) -> None:
        self._database = database
        self._space = space_id
        self._views = views

    def next_range(self, after: int) -> tuple[int, int] | None:
        rows = self._database.read(
            "SELECT after_id, last_id FROM index_blocks "
            "WHERE space = ?1 AND last_id > ?2 AND after_id >= ?2 AND content NOTNULL ORDER BY last_id LIMIT 1",
            *(self._space, after),
        )
        return rows[0] if rows else None

    def load(self, last: int) -> IndexBlock | None:
        """None if it has gone meanwhile, or cannot be read."""
        statement = "SELECT content FROM index_blocks WHERE space = ? AND last_id = ? AND content NOTNULL"
        for (content,) in self._database.read(statement, self._space, last):
            with contextlib.suppress(safetensors.SafetensorError, KeyError, ValueError, IndexError):
                arrays = safetensors.numpy.load(content)
                numbers = self._views.of([*map(tuple, json.loads(arrays["names"].tobytes()))])
                block = IndexBlock(**{name: arrays[name] for name in ARRAYS}, is_full=True)
                return replace(block, views=numbers[block.views])
        return None

    def make(self, after: int, last: int, build: Callable[[], IndexBlock | None]) -> IndexBlock | None:
        """Saves what is built, if the store has room.

        Its row comes first, so that it is gone if a moment is deleted or renamed during the building.
        """
        row = None
        with contextlib.suppress(Unavailable), self._database.writing() as writer:
            values = self._space, after, last
            writer.execute("DELETE FROM index_blocks WHERE space = ? AND last_id > ? AND after_id < ?", values)
            added = writer.execute("INSERT INTO index_blocks VALUES (NULL, ?, ?, ?, NULL)", values)
            writer.commit()
            row = added.lastrowid
        block = build()
        if row and block:
            content = self._content_of(block)
            with contextlib.suppress(Unavailable), self._database.writing() as writer:
                writer.execute("UPDATE index_blocks SET content = ? WHERE id = ?", (content, row))
        return block

    def _content_of(self, block: IndexBlock) -> bytes:
        """With the names of its own views, and no others."""
        numbers, views = np.unique(block.views, return_inverse=True)
        known = self._views.names()
        names = json.dumps([known[number] for number in numbers.tolist()])
        arrays = {name: getattr(block, name) for name in ARRAYS}
        return safetensors.numpy.save(
            arrays | {"views": views.astype(np.int32), "names": np.frombuffer(names.encode(), np.uint8)}
        )
