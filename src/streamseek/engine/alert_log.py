"""Turns happenings into stored alerts, with their pictures, clips and deliveries."""

import contextlib
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

from streamseek.engine.chore import Chore
from streamseek.engine.layout import View
from streamseek.engine.supervisor import Supervisor
from streamseek.errors import Unavailable
from streamseek.specs import WatchSpec
from streamseek.store.alerts import Alert, AlertStore, Delivery, Media
from streamseek.store.clock import Clock
from streamseek.worker.interface import LookId

CLIP_BEFORE_SECONDS, CLIP_AFTER_SECONDS = 4.0, 5.0
PICTURE_SIDE = 720
BETTER_BY = 0.02
MOST_UNSAVED = 500  # beyond that, while the store is failing, pictures and clips are let go


@dataclass(eq=False)
class Case:
    """An alert for as long as anything about it is still to be done."""

    alert: Alert
    stream_key: int
    since: float
    look: LookId | None  # whose picture is still to be fetched
    clip_due: float | None
    media: dict[Media, bytes] = field(default_factory=dict)
    deliveries: list[Delivery] = field(default_factory=list)
    undispatched: list[Delivery] = field(default_factory=list)
    changed: bool = True


class AlertLog:
    """The watcher's calls return at once. Fetching and writing happen on this log's own thread."""

    def __init__(
        self,
        store: AlertStore,
        clock: Clock,
        supervisor: Supervisor,
        channels: Callable[[str, str], list[str]],
        dispatch: Callable[[Delivery], None],
    ) -> None:
        self.open_counts: Counter[str] = Counter()  # by watch
        self.chore = Chore("alert log", self.flush, 0.5)
        self._store, self._clock, self._supervisor = store, clock, supervisor
        self._channels, self._dispatch = channels, dispatch
        self._lock = threading.Lock()
        self._cases: dict[Case, None] = {}

    def leftovers(self) -> tuple[list[Case], float]:
        """The alerts that were open when the last run stopped, and when that was, on this run's clock."""
        offset, alerts = self._clock.date_of(0), self._store.unended()
        self.open_counts.update(alert.watch for alert in alerts)
        cases = [Case(alert, -1, alert.started_at - offset, None, None) for alert in alerts]
        return cases, min(self._clock.last_run_ended - offset, time.monotonic())

    def start(self, watch: WatchSpec, view: View, since: float, score: float, stamp: float) -> Case:
        date, stream = self._clock.date_of(since), view.stream
        alert = Alert(uuid.uuid4().hex, watch.name, watch.kind, stream.spec.name, view.zone, date, None, score)
        case = Case(alert, stream.assignment.key, since, (view.key, stamp), time.monotonic() + CLIP_AFTER_SECONDS)
        with self._lock:
            self._announce(case, "start")
        return case

    def improve(self, case: Case, view: View, score: float, stamp: float) -> None:
        with self._lock:
            case.alert, case.look = replace(case.alert, score=score, zone=view.zone), (view.key, stamp)
            case.stream_key, case.changed, self._cases[case] = view.stream.assignment.key, True, None

    def end(self, case: Case, seconds: float) -> None:
        with self._lock:
            case.alert = replace(case.alert, ended_at=round(case.alert.started_at + max(seconds - case.since, 0), 3))
            self._announce(case, "end")

    def flush(self, closing: bool = False) -> None:
        with self._lock:
            cases = list(self._cases)
        self._fetch_media(cases, closing)
        with self._lock:
            cases = [case for case in cases if case.changed]
            changes = [(case.alert, dict(case.media), list(case.deliveries)) for case in cases]
            outgoing = [delivery for case in cases for delivery in case.undispatched]
            for case in cases:
                case.changed, case.undispatched = False, []
        saved = False
        try:
            if changes:
                self._store.save(changes)
            saved = True
        finally:
            # Receivers hear of an alert even when the disk is full.
            for delivery in outgoing:
                self._dispatch(delivery)
            self._tidy(cases, changes, saved)

    def _announce(self, case: Case, event: str) -> None:
        watch = case.alert.watch
        self.open_counts[watch] += 1 if event == "start" else -1
        fields = {name: value for name, value in asdict(case.alert).items() if not name.startswith("has_")}
        message = fields | {"event": event, "open_alerts": self.open_counts[watch]}
        new = [Delivery(uuid.uuid4().hex, channel, message) for channel in self._channels(watch, event)]
        case.deliveries, case.undispatched = case.deliveries + new, case.undispatched + new
        case.changed, self._cases[case] = True, None
        self.chore.wake()

    def _fetch_media(self, cases: list[Case], closing: bool) -> None:
        with self._lock:
            looks = {case: case.look for case in cases if case.look}
            for case in looks:
                case.look = None
        due = [case for case in cases if case.clip_due and (closing or case.clip_due <= time.monotonic())]
        ages = {case.stream_key: time.monotonic() - (case.clip_due or 0) + CLIP_AFTER_SECONDS for case in reversed(due)}
        for case in due:
            case.clip_due, case.changed = None, True
        with contextlib.suppress(Unavailable):
            worker = self._supervisor.worker
            pictures = worker.look_pictures(list(looks.values()), PICTURE_SIDE) if looks else {}
            # A source's own fault shows in its newest frame, which may never have been looked at.
            for case, look in looks.items():
                picture = pictures.get(look) if case.alert.kind != "black" else None
                if picture := picture or worker.pictures([case.stream_key], PICTURE_SIDE).get(case.stream_key):
                    case.media["picture"], case.changed = picture, True
            clips = {key: worker.clip(key, age + CLIP_BEFORE_SECONDS) for key, age in ages.items()}
            for case in due:
                if clip := clips[case.stream_key]:
                    case.media["clip"] = clip

    def _tidy(
        self, cases: list[Case], changes: list[tuple[Alert, dict[Media, bytes], list[Delivery]]], saved: bool
    ) -> None:
        with self._lock:
            for case, (_, _, deliveries) in zip(cases, changes):
                case.changed |= not saved
                if saved or len(cases) > MOST_UNSAVED:
                    case.media = {}
                if saved:
                    case.deliveries = case.deliveries[len(deliveries) :]
                if not (case.changed or case.clip_due or case.look):
                    del self._cases[case]
