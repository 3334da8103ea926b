"""Streams and watches as stored: a name and a JSON body."""

import hashlib
import json
from typing import Any

from streamseek.store.database import Database

Body = dict[str, Any]


class Records:
    """Of one kind. Something *given* comes from the command line or the configuration at each start.

    It is not stored itself, so it goes when it is no longer given. Only edits to it are.
    """

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind
        rows = database.read("SELECT name, given_digest, body FROM records WHERE kind = ? ORDER BY rowid", kind)
        self.added: dict[str, Body] = {name: json.loads(body) for name, digest, body in rows if digest is None}
        self._edits = {name: (digest, json.loads(body)) for name, digest, body in rows if digest is not None}
        self._given: dict[str, str] = {}

    def with_edits(self, name: str, given: Body) -> Body:
        """If what is given has changed since the edits, it wins for the fields that it sets."""
        digest = self._given[name] = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()
        edited_digest, edits = self._edits.get(name, (digest, {}))
        edits = {field: value for field, value in edits.items() if edited_digest == digest or field not in given}
        self._edits[name] = digest, edits
        return given | edits

    def save(self, name: str, body: Body, changed: Body | None = None) -> None:
        if (digest := self._given.get(name)) is not None:
            body = self._edits[name][1] | (changed or {})
        with self._database.writing() as writer:
            writer.execute(
                "INSERT INTO records VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET given_digest = excluded.given_digest, body = excluded.body",
                (self._kind, name, digest, json.dumps(body)),
            )
        if digest is not None:
            self._edits[name] = digest, body

    def replace(self, name: str, bodies: dict[str, Body]) -> None:
        """One record by others, all at once."""
        with self._database.writing() as writer:
            writer.execute("DELETE FROM records WHERE kind = ? AND name = ?", (self._kind, name))
            rows = [(self._kind, own, json.dumps(body)) for own, body in bodies.items()]
            writer.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, NULL, ?)", rows)

    def is_given(self, name: str) -> bool:
        return name in self._given

    def delete(self, name: str) -> None:
        with self._database.writing() as writer:
            writer.execute("DELETE FROM records WHERE kind = ? AND name = ?", (self._kind, name))
        self._given.pop(name, None)
