"""Dates for what is stored, safe from a system clock that jumps."""

import time

from streamseek.common.times import DAY_SECONDS
from streamseek.store.database import Database

# A leap ahead is a long stop or a wrong clock. It is believed after a minute of running for each day leapt.
PROOF_SHARE = 1 / 1440
SHORTEST_PROOF_SECONDS = 120.0
ORDINARY_STOP_SECONDS = 3 * DAY_SECONDS
EARLIEST_DATE = 1_767_225_600.0  # the start of 2026, before which no store was written


class Clock:
    """Keeps a second, steady date, which follows the system's at between half and twice real speed.

    Retention goes by the steady date, so a clock that leaps ahead deletes nothing until the leap has held.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        facts = dict(database.read("SELECT name, value FROM facts"))
        self.steady: float = facts.get("steady_date", max(time.time(), EARLIEST_DATE))
        self.last_run_ended: float = facts.get("last_date", 0)
        self._held_seconds: float = facts.get("leap_held_seconds", 0)
        # The last date that has proved itself. A new store's first reading may be the wrong one.
        self._before_leap: float = facts.get("date_before_leap", facts.get("steady_date", EARLIEST_DATE))
        self._ticked_at = time.monotonic()
        # Two runs in a row agree that an ordinary stop has passed, however short they were.
        if self.steady < self.last_run_ended <= min(time.time(), self.steady + ORDINARY_STOP_SECONDS):
            self.steady = self.last_run_ended

    def date_of(self, monotonic_seconds: float) -> float:
        """The system's date, unless that is days behind, as on a board that boots in 1970."""
        now = time.monotonic()
        is_plausible = time.time() > min(self.steady, self._before_leap) - DAY_SECONDS
        date = time.time() if is_plausible else self.steady + now - self._ticked_at
        return round(date - (now - monotonic_seconds), 3)

    def now(self) -> float:
        return self.date_of(time.monotonic())

    def tick(self) -> None:
        elapsed = time.monotonic() - self._ticked_at
        self._ticked_at = time.monotonic()
        self._follow(time.time(), elapsed)
        facts = {
            "steady_date": self.steady,
            "last_date": self.now(),
            "leap_held_seconds": self._held_seconds,
            "date_before_leap": self._before_leap,
        }
        with self._database.writing() as writer:
            writer.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts.items())

    def _follow(self, date: float, elapsed: float) -> None:
        self.steady += min(max(date - self.steady, elapsed / 2), elapsed * 2)
        self._before_leap = min(self._before_leap + elapsed, self.steady)
        leap = date - self.steady
        self._held_seconds = self._held_seconds + elapsed if leap > 0 else 0
        has_held = self._held_seconds >= max(PROOF_SHARE * leap, SHORTEST_PROOF_SECONDS)
        was_wrong_after_all = self._before_leap - DAY_SECONDS < date < self.steady - DAY_SECONDS
        if has_held or was_wrong_after_all:
            self._before_leap = min(self.steady, date)
            self.steady = date
            self._held_seconds = 0
