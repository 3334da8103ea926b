"""Messages about alerts that a receiver has not yet accepted."""

import itertools
import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from streamseek.store.database import Database


class Route(NamedTuple):
    """One receiver of one watch."""

    watch: str
    channel: str  # "webhook", "mqtt", or "notify:" and a digest of the address

    @property
    def kind(self) -> str:
        return self.channel.partition(":")[0]


@dataclass(eq=False)
class Delivery:
    number: int
    route: Route
    peers: tuple[str, ...]  # the watch's Apprise channels at the time, to tell a corrected address from a removed one
    message: dict[str, Any]  # the alert's fields, and `event`: "start" or "end"
    is_stored: bool = False
    is_settled: bool = False  # sent, or no longer owed
    failures: int = 0
    was_refused: bool = False  # at the last attempt
    refusals: int = 0  # while the receiver took other messages


class Settled(NamedTuple):
    number: int
    alert: str
    outcome: str  # "sent" or "dropped"


def insert_deliveries(writer: sqlite3.Connection, deliveries: Sequence[Delivery]) -> None:
    rows = [
        (each.number, *each.route, " ".join(each.peers), json.dumps(each.message))
        for each in deliveries
        if not each.is_settled
    ]
    writer.executemany("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?)", rows)


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.numbers = itertools.count(database.read("SELECT coalesce(max(number), 0) + 1 FROM deliveries")[0][0])

    def backlog(self) -> dict[Route, list[int]]:
        """The numbers of each receiver's messages, oldest first."""
        numbers = defaultdict(list)
        with self._database.reading() as reader:
            for number, *route in reader.execute("SELECT number, watch, channel FROM deliveries ORDER BY number"):
                numbers[Route(*route)].append(number)
        return numbers

    def owed(self, numbers: Sequence[int]) -> list[Delivery]:
        rows = self._database.read(
            "SELECT number, watch, channel, coalesce(peers, ''), message FROM deliveries "
            "WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number",
            json.dumps(numbers),
        )
        return [
            Delivery(number, Route(watch, channel), tuple(peers.split()), json.loads(message), is_stored=True)
            for number, watch, channel, peers, message in rows
        ]

    def settle(self, settled: Sequence[Settled]) -> None:
        def write(writer: sqlite3.Connection) -> None:
            writer.executemany("DELETE FROM deliveries WHERE number = ?", [(each.number,) for each in settled])
            statement = "UPDATE alerts SET delivery = ? WHERE id = ? AND delivery IS NOT 'dropped'"
            writer.executemany(statement, [(each.outcome, each.alert) for each in settled])

        self._database.write_urgently(write)

    def name_receivers(self, channels: Mapping[str, Sequence[str]]) -> None:
        """Given each watch's Apprise channels. The migration, which cannot see the configuration, left positions."""
        if not self._database.read("SELECT 1 FROM deliveries WHERE peers ISNULL AND channel LIKE 'notify:%' LIMIT 1"):
            return
        statement = "UPDATE deliveries SET channel = ?, peers = ? WHERE watch = ? AND channel = ? AND peers ISNULL"
        rows = [
            (channel, " ".join(own), watch, f"notify:{at}")
            for watch, own in channels.items()
            for at, channel in enumerate(own)
        ]
        self._database.write_urgently(lambda writer: writer.executemany(statement, rows))
