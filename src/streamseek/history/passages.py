"""Words as stored, and their full-text index."""

import contextlib
import json
import math
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from streamseek.common.errors import Unavailable
from streamseek.history.erasing import erase_rows
from streamseek.history.moments import Scope
from streamseek.search.words.says import PREFIX, Phrase, Says
from streamseek.search.words.transcript import Passage, Quote, quotes_in
from streamseek.store.columns import box_from, box_to_text
from streamseek.store.database import Database

COLUMNS = "source, text, terms, started_at, ended_at, box, id, previous"
LONGEST_PASSAGE_SECONDS = 120.0  # and so how far before `since` a search has to look
MOST_UNSAVED = 50_000  # while the store is failing. Later words are not recorded
INDEXED_TERMS = 4  # at the end of a phrase, by which the index finds it
MERGED_PAGES = 200  # of the index in one transaction


class PassageStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._saving = threading.Lock()
        self._unsaved: dict[Passage, tuple[str, Passage | None]] = {}  # with its stream, and what it follows on from

    def note(self, stream: str, passages: Sequence[Passage]) -> None:
        """The last of them is new, or has been prolonged."""
        with self._lock:
            if len(self._unsaved) < MOST_UNSAVED:
                self._unsaved[passages[-1]] = stream, passages[0] if len(passages) > 1 else None

    def save(self) -> None:
        with self._saving:
            with self._lock:
                unsaved = dict(self._unsaved)
            if not unsaved:
                return
            ids: dict[Passage, int | None] = {}
            with self._database.writing() as writer:
                for each, (stream, previous) in unsaved.items():
                    if each.id:
                        writer.execute("UPDATE passages SET ended_at = ? WHERE id = ?", (each.end, each.id))
                        continue
                    values = stream, each.source, each.start, each.end, each.text, each.terms, box_to_text(each.box)
                    before = previous and ids.get(previous, previous.id)
                    added = writer.execute(
                        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (*values, before)
                    )
                    ids[each] = added.lastrowid
            for each, id in ids.items():
                each.id = id
            with self._lock:
                self._unsaved = {each: entry for each, entry in self._unsaved.items() if entry is not unsaved.get(each)}

    def quotes(self, says: Says, scope: Scope) -> Iterator[tuple[str, Quote]]:
        """Each with its stream, the last to be stored first."""
        streams = None if scope.streams is None else json.dumps([*scope.streams])
        with self._database.reading() as reader:
            candidates = reader.execute(
                "SELECT stream, id, passages.terms, "
                "(SELECT terms FROM passages AS own WHERE own.id = passages.previous) "
                "FROM passage_terms CROSS JOIN passages ON id = passage_terms.rowid "
                "WHERE passage_terms MATCH ?1 AND passage_terms.rowid BETWEEN ?2 AND ?3 "
                "AND ended_at >= ?4 AND started_at <= ?5 "
                "AND (?6 ISNULL OR stream IN (SELECT value FROM json_each(?6))) ORDER BY passage_terms.rowid DESC",
                (_index_query(says), *_id_range(reader, scope), scope.since, scope.until, streams),
            )
            for stream, id, terms, before in candidates:
                may_start_earlier = before and before.count(" ") + 2 < says.most_terms
                if may_start_earlier or says.pattern.search(f" {before or ''} {terms} "):
                    found = quotes_in(_run_up_to(reader, id, says.most_terms), says)
                    yield from ((stream, quote) for quote in found if quote.last.id == id)

    def has(self, stream: str) -> bool:
        return bool(self._database.read("SELECT 1 FROM passages WHERE stream = ? LIMIT 1", stream))

    def erase(self, stream: str | None, since: float, until: float) -> int:
        if count := erase_rows(self._database, "passages", LONGEST_PASSAGE_SECONDS, stream, since, until):
            with contextlib.suppress(Unavailable):
                list(self.compaction())
        return count

    def compaction(self) -> Iterator[int]:
        """The index holds deleted words until it is rewritten. This does so in steps, and gives each one's work."""
        pages = -MERGED_PAGES  # which starts a merge of everything. Again and again, it might never end
        while True:
            with self._database.writing() as writer:
                before = writer.total_changes
                writer.execute("INSERT INTO passage_terms (passage_terms, rank) VALUES ('merge', ?)", (pages,))
                changes = writer.total_changes - before
            if changes < 2:
                return
            yield changes
            pages = MERGED_PAGES


def _index_query(says: Says) -> str:
    """Passages in which a phrase may end: they hold its last terms, or start with the very last ones."""
    choices = []
    for phrase in says.phrases:
        ending = phrase[-INDEXED_TERMS:]
        choices += [_index_phrase(ending), *(f"^{_index_phrase(ending[at:])}" for at in range(1, len(ending)))]
    return " OR ".join(dict.fromkeys(choices))


def _index_phrase(phrase: Phrase) -> str:
    return " + ".join(f'"{term.removesuffix(PREFIX)}"{"*" * term.endswith(PREFIX)}' for term in phrase)


def _id_range(reader: sqlite3.Connection, scope: Scope) -> tuple[Any, ...]:
    if scope.since == -math.inf and scope.until == math.inf:
        return 0, 2**62
    statement = "SELECT coalesce(min(id), 1), coalesce(max(id), 0) FROM passages WHERE started_at BETWEEN ? AND ?"
    return reader.execute(statement, (scope.since - LONGEST_PASSAGE_SECONDS, scope.until)).fetchone()


def _run_up_to(reader: sqlite3.Connection, id: int | None, most_terms: int) -> list[Passage]:
    """Back far enough for the longest phrase."""
    run: list[Passage] = []
    while len(run) < 2 or sum(passage.terms.count(" ") + 1 for passage in run[1:]) < most_terms:
        if not (row := reader.execute(f"SELECT {COLUMNS} FROM passages WHERE id = ?", (id,)).fetchone()):
            break
        source, text, terms, start, end, box, own_id, id = row
        run.append(Passage(source, text, terms, start, end, box_from(box), id=own_id))
    return run[::-1]
