"""Turns happenings into stored alerts and messages. Neither waits for the alert's media."""

import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from streamseek.alerts.delivery.outbox import Delivery, Outbox
from streamseek.alerts.delivery.receivers import Receivers
from streamseek.alerts.media import AlertMedia, Window
from streamseek.alerts.table import Alert, AlertStore
from streamseek.common.periodic import PeriodicTask
from streamseek.config.specs import WatchSpec
from streamseek.ingest.pictures import Box
from streamseek.store.clock import Clock
from streamseek.streams.layout import View


class Evidence(NamedTuple):
    """The look that shows a happening best so far."""

    view: View
    frame: int
    score: float
    box: Box | None = None


@dataclass
class OpenAlert:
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
        self.task = PeriodicTask("alert log", self.flush, 0.5)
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

    def leftovers(self) -> tuple[list[OpenAlert], float]:
        """The alerts that were open when the last run stopped, and when that was, on this run's clock."""
        offset = self._clock.date_of(0)
        alerts = self._store.unended()
        self.open_counts.update(alert.watch for alert in alerts)
        open_alerts = [OpenAlert(alert, alert.started_at - offset) for alert in alerts]
        return open_alerts, min(self._clock.last_run_ended - offset, time.monotonic())

    def start(self, watch: WatchSpec, evidence: Evidence, since: float, lead: Window | None) -> OpenAlert:
        view, frame, score, box = evidence
        date = self._clock.date_of(since)
        alert = Alert(
            uuid.uuid4().hex, watch.name, watch.kind, view.stream.spec.name, view.zone, date, None, score, box=box
        )
        self.media.begin(alert, view, frame, since, lead)
        self._note(alert, "start")
        return OpenAlert(alert, since)

    def improve(self, open_alert: OpenAlert, evidence: Evidence) -> None:
        open_alert.alert = replace(open_alert.alert, score=evidence.score, zone=evidence.view.zone, box=evidence.box)
        self.media.take_picture(open_alert.alert, evidence.view, evidence.frame)
        self._note(open_alert.alert, None)

    def end(self, open_alert: OpenAlert, seconds: float) -> None:
        open_alert.alert = replace(
            open_alert.alert, ended_at=round(open_alert.alert.started_at + max(seconds - open_alert.since, 0), 3)
        )
        self._note(open_alert.alert, "end")

    def flush(self) -> None:
        with self._lock:
            alerts = dict(self._unsaved)
            deliveries = list(self._unsaved_deliveries)
            outgoing = self._undispatched
            self._undispatched = []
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
        self.task.wake()
