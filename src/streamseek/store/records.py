"""Streams and watches as stored: a name and a JSON body."""

import hashlib
import json
from typing import Any

from streamseek.common.errors import NameTaken
from streamseek.store.database import Database
from streamseek.store.names import rename_everywhere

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
        self._given_names: dict[str, str] = {}  # by the name that each has now

    def with_edits(self, name: str, given: Body) -> Body:
        """If what is given has changed since the edits, it wins for the fields that it sets."""
        digest = self._given[name] = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()
        edited_digest, edits = self._edits.get(name, (digest, {}))
        # Its history has gone to the name that it was given since, so that stays.
        edits = {
            field: value
            for field, value in edits.items()
            if edited_digest == digest or field not in given or field == "name"
        }
        self._edits[name] = digest, edits
        self._given_names[edits.get("name", name)] = name
        return given | edits

    def save(self, name: str, body: Body | None, changed: Body | None = None) -> None:
        """If it has a new name, all that is stored of it gets that too. What has no `body` is not stored itself."""
        new_name = (changed or {}).get("name", name)
        given_name = self._given_names.get(name)
        if given_name is not None:
            body = self._edits[given_name][1] | (changed or {})
        with self._database.writing() as writer:
            if new_name != name:
                rename_everywhere(writer, self._kind, name, new_name)
                statement = "UPDATE OR REPLACE records SET name = ? WHERE kind = ? AND name = ? AND given_digest ISNULL"
                writer.execute(statement, (new_name, self._kind, name))
            if body is not None:
                writer.execute(
                    "INSERT INTO records VALUES (?, ?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET given_digest = excluded.given_digest, body = excluded.body",
                    (self._kind, given_name or new_name, self._given.get(given_name or ""), json.dumps(body)),
                )
        if given_name is not None and body is not None:
            self._edits[given_name] = self._given[given_name], body
            self._given_names[new_name] = self._given_names.pop(name)

    def replace(self, name: str, bodies: dict[str, Body]) -> None:
        """One record by others, all at once."""
        with self._database.writing() as writer:
            writer.execute("DELETE FROM records WHERE kind = ? AND name = ?", (self._kind, name))
            rows = [(self._kind, own, json.dumps(body)) for own, body in bodies.items()]
            writer.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, NULL, ?)", rows)

    def is_given(self, name: str) -> bool:
        return name in self._given_names

    def require_free(self, name: str, for_whom: str | None = None) -> None:
        """What is given at each start keeps its name taken, even when it goes by another."""
        if name in self._given and self._given_names.get(for_whom or "") != name:
            raise NameTaken(
                f"A {self._kind} or list that is given at each start is named {name!r}. Choose another name."
            )

    def delete(self, name: str) -> None:
        stored_as = self._given_names.get(name, name)
        with self._database.writing() as writer:
            writer.execute("DELETE FROM records WHERE kind = ? AND name = ?", (self._kind, stored_as))
        self._given.pop(stored_as, None)
        self._given_names.pop(name, None)
