"""Dates for what is stored, safe from a system clock that jumps."""

import time

from streamseek.specs import DAY_SECONDS
from streamseek.store.database import Database


class Clock:
    """Keeps a second, steady date that follows the system's at between half and twice real speed.

    Retention goes by the steady date, so a clock that leaps ahead deletes nothing early.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        facts = dict(database.read("SELECT name, value FROM facts"))
        self.steady: float = facts.get("steady_date", time.time())
        self.last_run_ended: float = facts.get("last_date", 0)
        self._ticked_at = time.monotonic()

    def date_of(self, monotonic_seconds: float) -> float:
        """The system's date, unless that is days behind, as on a board that boots in 1970."""
        now = time.monotonic()
        date = time.time() if time.time() > self.steady - DAY_SECONDS else self.steady + now - self._ticked_at
        return round(date - (now - monotonic_seconds), 3)

    def now(self) -> float:
        return self.date_of(time.monotonic())

    def tick(self) -> None:
        elapsed, self._ticked_at = time.monotonic() - self._ticked_at, time.monotonic()
        self.steady += min(max(time.time() - self.steady, elapsed / 2), elapsed * 2)
        facts = [("steady_date", self.steady), ("last_date", self.now())]
        with self._database.writing() as writer:
            writer.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts)
