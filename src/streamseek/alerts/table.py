"""Alerts as stored."""

import json
import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from streamseek.alerts.delivery.outbox import Delivery, insert_deliveries
from streamseek.ingest.pictures import Box
from streamseek.store.database import Database

FIELDS = ("id", "watch", "kind", "stream", "zone", "started_at", "ended_at", "score", "box")
HAS_MEDIA = "EXISTS (SELECT 1 FROM alert_media WHERE alert = number AND alert_media.kind = '{}')"


@dataclass(frozen=True)
class Alert:
    id: str
    watch: str
    kind: str
    stream: str
    zone: str | None
    started_at: float
    ended_at: float | None
    score: float  # the highest so far
    has_picture: bool = False
    has_clip: bool = False
    clip_offset_seconds: float | None = None  # how far into its clip the happening starts
    box: Box | None = None  # of what matched at its highest score, in shares of the frame; None for the whole view

    def facts(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in FIELDS}


@dataclass(frozen=True)
class AlertFilter:
    before: str | None = None  # an alert's id
    watch: str | None = None
    stream: str | None = None
    since: float = -math.inf  # those that went on at any time between these two
    until: float = math.inf


class AlertStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, alerts: Sequence[Alert], deliveries: Sequence[Delivery]) -> None:
        """All in one transaction, so that no stored alert lacks its messages."""

        def write(writer: sqlite3.Connection) -> None:
            writer.executemany(
                f"INSERT INTO alerts ({', '.join(FIELDS)}) VALUES ({', '.join(f':{field}' for field in FIELDS)}) "
                "ON CONFLICT DO UPDATE SET ended_at = excluded.ended_at, score = excluded.score, "
                "zone = excluded.zone, box = excluded.box",
                [alert.facts() | {"box": alert.box and json.dumps(alert.box)} for alert in alerts],
            )
            insert_deliveries(writer, deliveries)

        self._database.write_urgently(write)

    def page(self, limit: int, wanted: AlertFilter) -> list[Alert]:
        """Newest first."""
        conditions = {
            "number < (SELECT number FROM alerts WHERE id = ?)": wanted.before,
            "watch = ?": wanted.watch,
            "stream = ?": wanted.stream,
            "(ended_at ISNULL OR ended_at >= ?)": wanted.since,
            "+started_at <= ?": wanted.until,
        }
        used = {condition: value for condition, value in conditions.items() if value is not None}
        return self._select(f"{' AND '.join(used)} ORDER BY number DESC LIMIT ?", *used.values(), limit)

    def unended(self) -> list[Alert]:
        return self._select("ended_at ISNULL")

    def _select(self, condition: str, *values: Any) -> list[Alert]:
        columns = ", ".join([*FIELDS, HAS_MEDIA.format("picture"), HAS_MEDIA.format("clip"), "clip_offset_seconds"])
        rows = self._database.read(f"SELECT {columns} FROM alerts WHERE {condition}", *values)
        return [
            Alert(*facts, bool(picture), bool(clip), offset, box and tuple(json.loads(box)))  # type: ignore[call-arg]
            for *facts, box, picture, clip, offset in rows
        ]
