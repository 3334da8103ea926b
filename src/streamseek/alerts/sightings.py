"""Where each `disappears` watch has seen its thing, so that a restart does not make it forget."""

from typing import NamedTuple

from streamseek.store.database import Database


class Sighting(NamedTuple):
    watch: str
    query_digest: str
    stream: str


class SightingStore:
    """Change `current` from one thread, and `save` it from any."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.current = self._saved = frozenset(map(Sighting._make, database.read("SELECT * FROM sightings")))

    def save(self) -> None:
        if (current := self.current) != self._saved:
            with self._database.writing() as writer:
                gone = [(each.watch, each.stream) for each in self._saved - current]
                writer.executemany("DELETE FROM sightings WHERE watch = ? AND stream = ?", gone)
                writer.executemany("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?)", current - self._saved)
            self._saved = current
