"""From format 1 to 2: media moves out of the alerts, messages stand alone, and names lose their secrets."""

import functools
import itertools
import json
import sqlite3
from collections import defaultdict
from typing import Any

from streamseek.common.limits import MAX_NAME_LENGTH
from streamseek.common.masking import HIDDEN, masked_text
from streamseek.store.files import bytes_on_disk, media_name

CUT_TITLE_LENGTH = 90  # a list's titles were cut to this, and then perhaps numbered


class Names:
    """Each name of one kind without its secrets. Two that were different stay different."""

    def __init__(self, old_names: list[str]) -> None:
        self._taken = {name for name in old_names if _safe(name) == name}
        self.renamed = functools.cache(self._renamed)
        for name in old_names:
            self.renamed(name)

    def _renamed(self, name: str | None) -> str | None:
        if not name or (stem := _safe(name)) == name:
            return name
        numbered = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        self._taken.add(new := next(each for each in numbered if each not in self._taken))
        return new


def _safe(name: str) -> str:
    if "://" in name and len(name) >= CUT_TITLE_LENGTH:  # the cut may have left a password where a host or file was
        name = f"{name.rpartition('/')[0]}/{HIDDEN}"
    masked = masked_text(name)
    return masked if len(masked) <= CUT_TITLE_LENGTH or masked == name else masked_text(masked[: MAX_NAME_LENGTH - 10])


def convert(store: sqlite3.Connection) -> None:
    records = store.execute("SELECT kind, name, given_digest, body FROM old.records ORDER BY rowid").fetchall()
    names: dict[str, Names] = defaultdict(lambda: Names([]))
    for kind in ("stream", "watch"):
        names[kind] = Names([name for own, name, *_ in records if own == kind])
    for kind in ("stream", "watch", "zone"):
        store.create_function(f"{kind}_name", 1, names[kind].renamed)
    for kind, name, digest, body in records:
        converted = json.dumps(_renamed_in(json.loads(body), kind, names))
        store.execute("INSERT INTO records VALUES (?, ?, ?, ?)", (kind, names[kind].renamed(name), digest, converted))
    for statement in (
        "INSERT INTO facts SELECT * FROM old.facts",
        "INSERT INTO sqlite_sequence SELECT * FROM old.sqlite_sequence",
        "INSERT INTO alerts (number, id, watch, kind, stream, zone, started_at, ended_at, score) "
        "SELECT number, id, watch_name(watch), kind, stream_name(stream), zone_name(zone), "
        "started_at, ended_at, score FROM old.alerts",
        "INSERT INTO moments SELECT id, space, stream_name(stream), zone_name(zone), started_at, ended_at, vector, "
        "NULL FROM old.moments",
        "INSERT INTO moment_pictures SELECT * FROM old.moment_pictures",
    ):
        store.execute(statement)
    for channel, text in store.execute("SELECT channel, message FROM old.deliveries ORDER BY rowid"):
        message = json.loads(text)
        message |= {kind: names[kind].renamed(message[kind]) for kind in ("stream", "watch", "zone")}
        values = message["watch"], channel, json.dumps(message)
        store.execute("INSERT INTO deliveries VALUES (NULL, ?, ?, NULL, ?)", values)
    _pack_media(store)


def _renamed_in(body: dict[str, Any], kind: str, names: dict[str, Names]) -> dict[str, Any]:
    if "name" in body:
        body["name"] = names[kind].renamed(body["name"])
    for field, of_kind in (("streams", "stream"), ("tags", "tag"), ("zones", "zone")):
        renamed = names[of_kind].renamed
        if isinstance(values := body.get(field), dict):
            body[field] = {renamed(name): box for name, box in values.items()}
        elif isinstance(values, list):
            body[field] = [*map(renamed, values)]
    return body


def _pack_media(store: sqlite3.Connection) -> None:
    """Copies of one picture or clip become one file."""
    for number, kind, content in store.execute(
        "SELECT number, own.kind, content FROM old.alert_media AS own JOIN old.alerts ON id = alert"
    ):
        name = media_name(content, kind)
        if store.execute("INSERT OR IGNORE INTO packed_media VALUES (?, ?)", (name, content)).rowcount:
            store.execute("INSERT INTO media VALUES (NULL, ?, ?, ?)", (name, kind, bytes_on_disk(content)))
        store.execute("INSERT INTO alert_media SELECT ?, kind, 0, id, NULL FROM media WHERE name = ?", (number, name))
