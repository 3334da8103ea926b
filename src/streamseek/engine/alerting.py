"""The parts that lead from a watch to a delivered alert, joined up."""

import contextlib

from streamseek.delivery.courier import Courier
from streamseek.delivery.mqtt import Mqtt
from streamseek.delivery.receivers import Receivers
from streamseek.engine.alert_log import AlertLog
from streamseek.engine.questions import Questions, selection_of
from streamseek.engine.supervisor import Supervisor
from streamseek.engine.table import Table
from streamseek.engine.watcher import Watch, Watcher
from streamseek.engine.watches import Watches, WatchInfo
from streamseek.errors import Unavailable
from streamseek.settings import Settings
from streamseek.store.alerts import AlertStore
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.store.records import Body, Records


class Alerting:
    def __init__(
        self, settings: Settings, database: Database, clock: Clock, table: Table, supervisor: Supervisor
    ) -> None:
        self.store, self._table = AlertStore(database), table
        self.watches = Watches(Records(database, "watch"), self._watches_changed)
        for spec in settings.watches:
            self.watches.give(spec)
        self._mqtt = Mqtt(settings.mqtt, settings.mqtt_topic, self._states) if settings.mqtt else None
        receivers = Receivers(self.watches.specs, self.store, self._mqtt)
        self.courier = Courier(self.store, receivers.send)
        self._log = AlertLog(self.store, clock, supervisor, receivers.channels, self.courier.dispatch)
        self.watcher = Watcher(table, self._log)
        self.chores = (self.watcher.chore, self._log.chore)

    def start(self) -> None:
        with contextlib.suppress(Unavailable):
            for delivery in self.store.owed():
                self.courier.dispatch(delivery)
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
        errors = {watch: error for (watch, _), error in list(self.courier.errors.items())}
        specs = list(self.watches.specs.values()) if name is None else [self.watches.named(name)]
        layout = self._table.snapshot().layout
        for spec in specs:
            if layout.views and not layout.mask(selection_of(spec.streams, spec.tags, spec.zones)).any():
                errors[spec.name] = "It looks at nothing: no stream fits its streams, tags and zones."
        return [self.watches.describe(s, self._log.open_counts[s.name], errors.get(s.name)) for s in specs]

    def close(self) -> None:
        for chore in self.chores:
            chore.stop()
        self.courier.close()
        with contextlib.suppress(Unavailable):
            self._log.flush(closing=True)
        if self._mqtt:
            self._mqtt.close()

    def _states(self) -> dict[str, bool]:
        return {name: bool(self._log.open_counts[name]) for name in list(self.watches.specs)}

    def _watches_changed(self, watches: tuple[Watch, ...]) -> None:
        self.watcher.watches = watches
        if self._mqtt:
            self._mqtt.announce()
