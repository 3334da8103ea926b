"""The parts that lead from a watch to a delivered alert, joined up."""

import contextlib
import logging
from collections.abc import Callable

from streamseek.delivery.courier import Courier
from streamseek.delivery.mqtt import Mqtt
from streamseek.delivery.receivers import Receivers, apprise_channels
from streamseek.engine.alert_log import AlertLog
from streamseek.engine.alert_media import AlertMedia
from streamseek.engine.chore import Chore
from streamseek.engine.questions import Questions, selection_of
from streamseek.engine.table import Table
from streamseek.engine.watcher import Watch, Watcher
from streamseek.engine.watches import Watches, WatchInfo
from streamseek.errors import NotFound, Unavailable
from streamseek.settings import Settings
from streamseek.store.alerts import Alert, AlertFilter, AlertStore
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.store.outbox import Outbox
from streamseek.store.records import Body, Records
from streamseek.store.sightings import SightingStore
from streamseek.text import quoted

log = logging.getLogger(__name__)


class Alerting:
    def __init__(self, settings: Settings, database: Database, clock: Clock, table: Table, media: AlertMedia) -> None:
        self.media = media
        self._table = table
        self._store = AlertStore(database)
        self._outbox = Outbox(database)
        self._sightings = SightingStore(database)
        self.watches = Watches(Records(database, "watch"), self._watches_changed)
        for spec in settings.watches:
            self.watches.give(spec)
        self._mqtt = Mqtt(settings.mqtt, settings.mqtt_topic, self._states) if settings.mqtt else None
        receivers = Receivers(self.watches.specs, media.picture_if_any, self._mqtt)
        self.courier = Courier(self._outbox, receivers.send)
        self._log = AlertLog(self._store, self._outbox, clock, media, receivers, self.courier.dispatch)
        self.watcher = Watcher(table, self._log, self._sightings)
        self.chores = (self.watcher.chore, self._log.chore, *media.chores, Chore("bookkeeping", self._keep_books, 0.25))

    def start(self) -> None:
        with contextlib.suppress(Unavailable):
            self._outbox.name_receivers({name: [*apprise_channels(spec)] for name, spec in self.watches.specs.items()})
        with contextlib.suppress(Unavailable):
            self.courier.resume()
            self.watcher.take_over(self.watches.specs)
        if self._mqtt:
            self._mqtt.start()
        for chore in self.chores:
            chore.start()

    def edit(self, questions: Questions, name: str, changes: Body) -> None:
        self.watches.edit(questions, name, changes)
        self.courier.retry_now()

    def remove(self, name: str) -> None:
        self.watches.remove(name)
        self.courier.retry_now()

    def describe(self, name: str | None = None) -> list[WatchInfo]:
        errors = {route.watch: error for route, error in list(self.courier.errors.items())}
        specs = list(self.watches.specs.values()) if name is None else [self.watches.named(name)]
        layout = self._table.snapshot().layout
        for spec in specs:
            if layout.views and not layout.mask(selection_of(spec.streams, spec.tags, spec.zones)).any():
                errors[spec.name] = "It looks at nothing: no stream fits its streams, tags and zones."
        return [self.watches.describe(s, self._log.open_counts[s.name], errors.get(s.name)) for s in specs]

    def alerts(self, limit: int, wanted: AlertFilter) -> list[Alert]:
        """A name that neither exists nor is on any alert is refused, or a misspelling would pass for quiet."""
        if found := self._store.page(limit, wanted):
            return found
        if wanted.watch is not None and not (wanted.watch in self.watches.specs or self._has(watch=wanted.watch)):
            raise NotFound(f"There is no watch named {quoted(wanted.watch)}.")
        if wanted.stream is not None and not self._has(stream=wanted.stream):
            self._table.named(wanted.stream)
        return []

    def close(self) -> None:
        for chore in self.chores:
            chore.stop()
        self.courier.close()
        last_writes: tuple[Callable[[], None], ...] = (self._log.flush, self.media.finish, self._keep_books)
        for write in last_writes:
            with contextlib.suppress(Unavailable):
                write()
        if lost := self._log.unsaved_count:
            log.error("The store could not take the newest state of %d alerts, which is lost.", lost)
        if self._mqtt:
            self._mqtt.close()

    def _has(self, watch: str | None = None, stream: str | None = None) -> bool:
        return bool(self._store.page(1, AlertFilter(watch=watch, stream=stream)))

    def _keep_books(self) -> None:
        self.courier.save_progress()
        self._sightings.save()

    def _states(self) -> dict[str, bool]:
        return {name: bool(self._log.open_counts[name]) for name in list(self.watches.specs)}

    def _watches_changed(self, watches: tuple[Watch, ...]) -> None:
        self.watcher.watches = watches
        if self._mqtt:
            self._mqtt.announce()
