"""Adding, editing and removing streams: checked, then stored, then started."""

import itertools
import logging
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from streamseek.engine.layout import Stream
from streamseek.engine.supervisor import Supervisor
from streamseek.engine.table import Table
from streamseek.errors import InvalidInput, NameTaken, TooLarge
from streamseek.settings import Settings, checked
from streamseek.sources.address import Kind, Source, parse_source, refuse_masked, require_present
from streamseek.sources.confinement import confine
from streamseek.sources.files import VIDEO_SUFFIXES
from streamseek.sources.pictures import Box
from streamseek.sources.reader import State
from streamseek.specs import StreamSpec
from streamseek.store.records import Body, Records
from streamseek.worker.interface import Assignment

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StreamInfo:
    name: str
    url: str | None  # without secrets; None for pushed frames
    state: State
    error: str | None
    age_seconds: float | None  # of the last look
    condition: str | None
    tags: tuple[str, ...]
    zones: dict[str, Box]
    view_url: str | None
    looks: int
    reconnects: int


class Streams:
    """A `confined` source comes from a remote caller, and may only be a network address or in the media folder."""

    def __init__(self, settings: Settings, table: Table, supervisor: Supervisor, records: Records) -> None:
        self._settings, self._table, self._supervisor, self._records = settings, table, supervisor, records
        self._keys, self._lock = itertools.count(), threading.Lock()
        if settings.media_dir and not settings.media_dir.is_dir():
            log.warning("The media folder %s does not exist, so no file can be added over HTTP.", settings.media_dir)
        for body in records.added.values():
            self._start(*self._prepared(body))

    def give(self, spec: StreamSpec) -> None:
        """A stream from the command line or the configuration. A missing file there must not stop the others."""
        body = spec.model_dump(mode="json", exclude_unset=True)
        with self._lock:
            if spec.name in self._table:
                if spec.url and self._table.named(spec.name).spec.url in (spec.url, parse_source(spec.url).url):
                    return
                raise NameTaken(f"There is already a stream named {spec.name!r}, with another source. Rename one.")
            self._require_room()
            self._start(*self._prepared(self._records.with_edits(spec.name, body)))

    def add(self, spec: StreamSpec, confined: bool) -> StreamInfo:
        if spec.url is None and ("://" in spec.name or Path(spec.name).suffix.lower() in VIDEO_SUFFIXES):
            raise InvalidInput("Give the stream's name first, and then its source.")
        with self._lock:
            if spec.name in self._table:
                raise NameTaken(f"There is already a stream named {spec.name!r}.")
            self._require_room()
            body = spec.model_dump(mode="json") | self._vetted(spec.url, confined)
            prepared = self._prepared(body)
            if spec.url:  # pushed frames end with the program that pushes them
                self._records.save(spec.name, body)
            return self._start(*prepared)

    def edit(self, name: str, changes: Body, confined: bool) -> StreamInfo:
        with self._lock:
            stream = self._table.named(name)
            if changes.get("name", name) != name:
                raise InvalidInput("A stream cannot be renamed, since its history and alerts carry the name.")
            changes = _without_listed_addresses(changes, self.describe(stream))
            if "url" in changes:
                changes = changes | self._vetted(changes["url"] or "", confined)
            was_confined = bool(stream.assignment.source and stream.assignment.source.confined)
            body = stream.spec.model_dump(mode="json") | {"confined": was_confined} | changes
            spec, assignment = self._prepared(body, stream)
            if spec.url:
                self._records.save(name, body, changes)
            if assignment.key != stream.assignment.key:
                self._supervisor.release(stream.assignment.key)
            return self._start(spec, assignment)

    def remove(self, name: str) -> None:
        with self._lock:
            key = self._table.named(name).assignment.key
            self._records.delete(name)
            self._table.remove(name)
            self._supervisor.release(key)

    def describe(self, stream: Stream) -> StreamInfo:
        row, spec, health, assignment = self._table.row_of(stream), stream.spec, stream.health, stream.assignment
        state = health.state
        if state is State.LIVE and not row["live"]:  # `live` promises a place in the results, which takes a look
            state = State.RECONNECTING if stream.was_live else State.CONNECTING
        age = round(time.monotonic() - float(row["looked_at"]), 3) if row["live"] else None
        url, view_url = (source.shown if source else None for source in (assignment.source, assignment.viewing_source))
        counts = int(row["looks"]), health.reconnects
        return StreamInfo(
            spec.name, url, state, health.error, age, health.condition, spec.tags, spec.zones, view_url, *counts
        )

    def _require_room(self) -> None:
        if len(self._table) >= self._settings.max_streams:
            raise TooLarge(f"There can be at most {self._settings.max_streams} streams. The setting is `max_streams`.")

    def _vetted(self, url: str | None, confined: bool) -> dict[str, Any]:
        if url is None:
            return {}
        source = confine(url, self._settings.media_dir) if confined else parse_source(url)
        require_present(source)
        return {"url": source.url, "confined": confined}

    def _prepared(self, body: Body, before: Stream | None = None) -> tuple[StreamSpec, Assignment]:
        spec = checked(StreamSpec, **{field: value for field, value in body.items() if field != "confined"})

        def source(url: str | None) -> Source | None:
            if url is None:
                return None
            headers, confined = tuple(spec.headers.items()), body.get("confined", False)
            return replace(parse_source(url), headers=headers, verify_tls=spec.verify_tls, confined=confined)

        main, viewing = source(spec.url), source(spec.view_url or None)
        if viewing and viewing.kind is not Kind.NETWORK:
            raise InvalidInput("`view_url` must be a network address.")
        same = before if before and before.assignment.source == main else None
        kept = dict(zip(same.spec.zones.items(), same.assignment.zones)) if same else {}
        zones = {kept[zone] if zone in kept else next(self._keys): zone[1] for zone in spec.zones.items()}
        return spec, Assignment(same.assignment.key if same else next(self._keys), main, zones, viewing)

    def _start(self, spec: StreamSpec, assignment: Assignment) -> StreamInfo:
        self._table.put(spec, assignment)
        self._supervisor.assign(assignment)
        return self.describe(self._table.named(spec.name))


def _without_listed_addresses(changes: Body, listed: StreamInfo) -> Body:
    """A client that sends back what was listed must not overwrite an address with its mask."""
    addresses = {"url": listed.url, "view_url": listed.view_url}
    kept = {field: value for field, value in changes.items() if (field, value) not in addresses.items()}
    for field in addresses.keys() & kept.keys():
        refuse_masked(str(kept[field]))
    return kept
