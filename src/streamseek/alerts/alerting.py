"""The parts that lead from a watch to a delivered alert, joined up."""

import contextlib
import logging
from collections.abc import Callable

from streamseek.alerts.delivery.mqtt import Mqtt
from streamseek.alerts.delivery.outbox import Outbox
from streamseek.alerts.delivery.receivers import Receivers, apprise_channels
from streamseek.alerts.delivery.sender import Sender
from streamseek.alerts.log import AlertLog
from streamseek.alerts.media import AlertMedia
from streamseek.alerts.sightings import SightingStore
from streamseek.alerts.table import Alert, AlertFilter, AlertStore
from streamseek.alerts.watcher import Watch, Watcher
from streamseek.alerts.watches import Watches, WatchInfo
from streamseek.common.errors import NotFound, Unavailable
from streamseek.common.periodic import PeriodicTask
from streamseek.common.text import quoted
from streamseek.config.settings import Settings
from streamseek.search.live import LiveScores
from streamseek.search.questions import Questions
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.store.records import Body, Records
from streamseek.streams.layout import selection_of
from streamseek.streams.registry import Registry

log = logging.getLogger(__name__)


class Alerting:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        clock: Clock,
        registry: Registry,
        live: LiveScores,
        questions: Questions,
        media: AlertMedia,
    ) -> None:
        self.media = media
        self._registry = registry
        self._store = AlertStore(database)
        self._outbox = Outbox(database)
        self._sightings = SightingStore(database)
        self.watches = Watches(Records(database, "watch"), questions, self._watches_changed)
        for spec in settings.watches:
            self.watches.give(spec)
        self._mqtt = Mqtt(settings.mqtt, settings.mqtt_topic, self._states) if settings.mqtt else None
        receivers = Receivers(self.watches.specs, media.picture_if_any, self._mqtt)
        self.sender = Sender(self._outbox, receivers.send)
        self._log = AlertLog(self._store, self._outbox, clock, media, receivers, self.sender.dispatch)
        self.watcher = Watcher(registry, live, self._log, self._sightings)
        self.tasks = (
            self.watcher.task,
            self._log.task,
            *media.tasks,
            PeriodicTask("bookkeeping", self._keep_books, 0.25),
        )

    def resume(self) -> None:
        """Take up what the last run left, before the tasks start."""
        with contextlib.suppress(Unavailable):
            self._outbox.name_receivers({name: [*apprise_channels(spec)] for name, spec in self.watches.specs.items()})
        with contextlib.suppress(Unavailable):
            self.sender.resume()
            self.watcher.take_over(self.watches.specs)
        if self._mqtt:
            self._mqtt.start()

    def edit(self, name: str, changes: Body) -> None:
        self.watches.edit(name, changes)
        self.sender.retry_now()

    def remove(self, name: str) -> None:
        self.watches.remove(name)
        self.sender.retry_now()

    def describe(self, name: str | None = None) -> list[WatchInfo]:
        errors = {route.watch: error for route, error in list(self.sender.errors.items())}
        specs = list(self.watches.specs.values()) if name is None else [self.watches.named(name)]
        layout = self._registry.snapshot().layout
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
            self._registry.named(wanted.stream)
        return []

    def close(self) -> None:
        for task in self.tasks:
            task.stop()
        self.sender.close()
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
        self.sender.save_progress()
        self._sightings.save()

    def _states(self) -> dict[str, bool]:
        return {name: bool(self._log.open_counts[name]) for name in list(self.watches.specs)}

    def _watches_changed(self, watches: tuple[Watch, ...]) -> None:
        self.watcher.watches = watches
        if self._mqtt:
            self._mqtt.announce()
