"""Alerts, their pictures and clips, and the messages about them that are still owed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from streamseek.errors import NotFound
from streamseek.store.database import Database

Media = Literal["picture", "clip"]
FIELDS = "id, watch, kind, stream, zone, started_at, ended_at, score"
HAS_MEDIA = "EXISTS (SELECT 1 FROM alert_media WHERE alert = alerts.id AND alert_media.kind = '{}')"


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


@dataclass(frozen=True)
class Delivery:
    id: str
    channel: str
    message: dict[str, Any]  # the alert's fields, and `event`: "start" or "end"


class AlertStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, changes: Sequence[tuple[Alert, dict[Media, bytes], Sequence[Delivery]]]) -> None:
        """All in one transaction, so that no stored alert lacks its deliveries."""
        with self._database.writing() as writer:
            for alert, media, deliveries in changes:
                writer.execute(
                    f"INSERT INTO alerts ({FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                    "ON CONFLICT DO UPDATE "
                    "SET ended_at = excluded.ended_at, score = excluded.score, zone = excluded.zone",
                    [getattr(alert, field) for field in FIELDS.split(", ")],
                )
                writer.executemany(
                    "INSERT OR REPLACE INTO alert_media VALUES (?, ?, ?)", [(alert.id, *m) for m in media.items()]
                )
                owed = [(each.id, alert.id, each.channel, json.dumps(each.message)) for each in deliveries]
                writer.executemany("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?)", owed)

    def page(
        self, limit: int, before: str | None = None, watch: str | None = None, stream: str | None = None
    ) -> list[Alert]:
        """Newest first."""
        return self._select(
            "number < coalesce((SELECT number FROM alerts WHERE id = ?1), iif(?1 ISNULL, 1e18, 0)) "
            "AND watch = coalesce(?2, watch) AND stream = coalesce(?3, stream) ORDER BY number DESC LIMIT ?4",
            *(before, watch, stream, limit),
        )

    def unended(self) -> list[Alert]:
        return self._select("ended_at ISNULL")

    def media(self, alert: str, kind: Media) -> bytes:
        if not (
            rows := self._database.read("SELECT content FROM alert_media WHERE alert = ? AND kind = ?", alert, kind)
        ):
            raise NotFound(f"No {kind} is stored for that alert.")
        return rows[0][0]

    def owed(self) -> list[Delivery]:
        rows = self._database.read("SELECT id, channel, message FROM deliveries ORDER BY rowid")
        return [Delivery(id, channel, json.loads(message)) for id, channel, message in rows]

    def settle(self, delivery: Delivery) -> None:
        with self._database.writing() as writer:
            writer.execute("DELETE FROM deliveries WHERE id = ?", (delivery.id,))

    def _select(self, condition: str, *values: Any) -> list[Alert]:
        flags = ", ".join(HAS_MEDIA.format(kind) for kind in ("picture", "clip"))
        rows = self._database.read(f"SELECT {FIELDS}, {flags} FROM alerts WHERE {condition}", *values)
        return [Alert(*row[:-2], has_picture=bool(row[-2]), has_clip=bool(row[-1])) for row in rows]  # type: ignore[misc]
