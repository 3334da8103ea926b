"""Turns happenings into stored alerts and messages. Neither waits for the alert's media."""

import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from streamseek.delivery.receivers import Receivers
from streamseek.engine.alert_media import AlertMedia, Window
from streamseek.engine.chore import Chore
from streamseek.engine.layout import View
from streamseek.specs import WatchSpec
from streamseek.store.alerts import Alert, AlertStore
from streamseek.store.clock import Clock
from streamseek.store.outbox import Delivery, Outbox

BETTER_BY = 0.02


@dataclass
class Case:
    """An alert that is open."""

    alert: Alert
    since: float


class AlertLog:
    """The watcher's calls return at once. Writing happens on this log's own thread."""

    def __init__(
        self,
        store: AlertStore,
        outbox: Outbox,
        clock: Clock,
        media: AlertMedia,
        receivers: Receivers,
        dispatch: Callable[[Delivery], None],
    ) -> None:
        self.open_counts: Counter[str] = Counter()  # by watch
        self.chore = Chore("alert log", self.flush, 0.5)
        self.media = media
        self._store = store
        self._outbox = outbox
        self._clock = clock
        self._receivers = receivers
        self._dispatch = dispatch
        self._lock = threading.Lock()
        self._unsaved: dict[str, Alert] = {}
        self._unsaved_deliveries: list[Delivery] = []
        self._undispatched: list[Delivery] = []

    @property
    def unsaved_count(self) -> int:
        return len(self._unsaved)

    def leftovers(self) -> tuple[list[Case], float]:
        """The alerts that were open when the last run stopped, and when that was, on this run's clock."""
        offset, alerts = self._clock.date_of(0), self._store.unended()
        self.open_counts.update(alert.watch for alert in alerts)
        cases = [Case(alert, alert.started_at - offset) for alert in alerts]
        return cases, min(self._clock.last_run_ended - offset, time.monotonic())

    def start(
        self, watch: WatchSpec, view: View, since: float, score: float, stamp: float, lead: Window | None
    ) -> Case:
        date, stream = self._clock.date_of(since), view.stream.spec.name
        case = Case(Alert(uuid.uuid4().hex, watch.name, watch.kind, stream, view.zone, date, None, score), since)
        self.media.begin(case.alert, view, stamp, since, lead)
        self._note(case.alert, "start")
        return case

    def improve(self, case: Case, view: View, score: float, stamp: float) -> None:
        case.alert = replace(case.alert, score=score, zone=view.zone)
        self.media.take_picture(case.alert, view, stamp)
        self._note(case.alert, None)

    def end(self, case: Case, seconds: float) -> None:
        case.alert = replace(case.alert, ended_at=round(case.alert.started_at + max(seconds - case.since, 0), 3))
        self._note(case.alert, "end")

    def flush(self) -> None:
        with self._lock:
            alerts, deliveries = dict(self._unsaved), list(self._unsaved_deliveries)
            outgoing, self._undispatched = self._undispatched, []
        if not alerts:
            return
        try:
            self._store.save(list(alerts.values()), deliveries)
            for delivery in deliveries:
                delivery.is_stored = True
            with self._lock:
                self._unsaved = {id: alert for id, alert in self._unsaved.items() if alerts.get(id) is not alert}
                del self._unsaved_deliveries[: len(deliveries)]
            self.media.note_stored(alerts)
        finally:
            # Receivers hear of an alert even when it cannot be stored.
            for delivery in outgoing:
                self._dispatch(delivery)

    def _note(self, alert: Alert, event: str | None) -> None:
        with self._lock:
            self._unsaved[alert.id] = alert
            if not event:
                return
            self.open_counts[alert.watch] += 1 if event == "start" else -1
            message = alert.facts() | {"event": event, "open_alerts": self.open_counts[alert.watch]}
            routes, peers = self._receivers.routes(alert.watch, event)
            new = [Delivery(next(self._outbox.numbers), route, peers, message) for route in routes]
            self._unsaved_deliveries += new
            self._undispatched += new
        self.chore.wake()
