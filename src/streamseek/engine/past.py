"""The engine's history: recording it, keeping it within bounds, and asking it."""

import contextlib
import math
from dataclasses import dataclass

from streamseek.engine.chore import Chore
from streamseek.engine.layout import Selection
from streamseek.engine.questions import Question
from streamseek.engine.recorder import Recorder
from streamseek.engine.supervisor import Supervisor
from streamseek.engine.table import Sightings, Table
from streamseek.engine.watcher import rules_of
from streamseek.errors import InvalidInput, Unavailable
from streamseek.history.index import Scope
from streamseek.history.preview import replay_watch
from streamseek.history.search import History, PastSegment
from streamseek.history.times import When, date_of
from streamseek.methods import Pipeline
from streamseek.processors import return_free_memory
from streamseek.queries.probes import Probes
from streamseek.settings import Settings
from streamseek.specs import WatchRule
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.store.moments import MomentStore
from streamseek.store.retention import enforce_retention

SAVE_SECONDS, UPKEEP_SECONDS = 0.5, 5.0
PREVIEWED_MOMENTS = 20_000


@dataclass(frozen=True)
class Preview:
    count: int  # how often the watch would have fired
    since: float | None  # how far back that goes: at most 20,000 moments; None without any history
    alerts: list[PastSegment]  # the newest hundred


class Past:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        database: Database,
        clock: Clock,
        table: Table,
        supervisor: Supervisor,
    ) -> None:
        self._settings, self._database, self._clock, self._table = settings, database, clock, table
        self.store = MomentStore(database, pipeline.space.id)
        self._history = History(self.store, pipeline.judge)
        self._recorder = Recorder(self.store, clock, table, supervisor, pipeline.space.cut_distance)
        self.chores = (
            Chore("history recorder", self._recorder.save, SAVE_SECONDS),
            Chore("upkeep", self._upkeep, UPKEEP_SECONDS),
        )

    def observe(self, sightings: Sightings) -> None:
        if self._settings.history_days:
            self._recorder.observe(sightings)

    def search(self, question: Question, since: When, until: When, limit: int) -> list[PastSegment]:
        return self._history.search(question.probe, self._scope(question.selection, since, until), limit)

    def preview(self, question: Question, rule: WatchRule, since: When) -> Preview:
        scope = self._scope(question.selection, since, None)
        moments = self._history.select([], PREVIEWED_MOMENTS, scope)
        scores = self._history.scores(Probes([question.probe]), moments)
        found = replay_watch(moments, scores, rules_of([rule]), rule.allows)
        earliest = max(min(moment.started_at for moment in moments), scope.since) if moments else None
        return Preview(len(found), earliest, found[:100])

    def close(self) -> None:
        for chore in self.chores:
            chore.stop()
        self._save_now()
        with contextlib.suppress(Unavailable):
            self._clock.tick()

    def _scope(self, selection: Selection, since: When, until: When) -> Scope:
        now = self._clock.now()
        dates = date_of(since, now, -math.inf), date_of(until, now, math.inf)
        if dates[0] > dates[1]:
            raise InvalidInput("`since` lies after `until`.")
        self._save_now()
        streams = selection.streams or None
        if selection.tags:
            tagged = {s.spec.name for s in self._table.streams() if not selection.tags.isdisjoint(s.spec.tags)}
            streams = frozenset(tagged & streams if streams else tagged)
        return Scope(*dates, streams, selection.zones or None)

    def _save_now(self) -> None:
        with contextlib.suppress(Unavailable):
            self._recorder.save(refresh=True)

    def _upkeep(self) -> None:
        settings = self._settings
        with contextlib.suppress(Unavailable):
            self._clock.tick()
        # Turning history off stops the recording. What is stored still ages out by the default.
        days = {
            "moments": settings.history_days or Settings.model_fields["history_days"].default,
            "alerts": settings.alert_days,
        }
        with contextlib.suppress(Unavailable):
            enforce_retention(self._database, self._clock.steady, days, settings.max_gigabytes * 1e9)
        if not self._history.index.catch_up(at_most=8):
            self.chores[1].wake()
        else:
            return_free_memory()
