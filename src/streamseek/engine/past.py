"""The engine's history: recording it, indexing it, and asking it."""

import contextlib
from dataclasses import dataclass, replace

from streamseek.engine.chore import Chore
from streamseek.engine.layout import Selection
from streamseek.engine.questions import Question
from streamseek.engine.recorder import Recorder
from streamseek.engine.supervisor import Supervisor
from streamseek.engine.table import Sightings, Table
from streamseek.engine.watcher import rules_of
from streamseek.errors import Unavailable
from streamseek.history.index import Scope
from streamseek.history.preview import replay_watch
from streamseek.history.search import History, PastSegment
from streamseek.history.times import When, span_of
from streamseek.methods import Pipeline
from streamseek.queries.probes import Probes
from streamseek.settings import Settings
from streamseek.specs import WatchRule
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.store.moments import MomentStore

SAVE_SECONDS, INDEX_SECONDS = 0.5, 5.0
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
        self._settings, self._clock, self._table = settings, clock, table
        self.store = MomentStore(database, pipeline.space.id)
        self._history = History(self.store, pipeline.judge)
        self._recorder = Recorder(self.store, clock, table, supervisor, pipeline.space.cut_distance)
        self.chores = (
            Chore("history recorder", self._recorder.save, SAVE_SECONDS),
            Chore("history index", self._index, INDEX_SECONDS),
        )

    def observe(self, sightings: Sightings) -> None:
        if self._settings.history_days:
            self._recorder.observe(sightings)

    def search(self, question: Question, since: When, until: When, limit: int) -> list[PastSegment]:
        found = self._history.search(question.probe, self._scope(question.selection, since, until), limit)
        return self._with_picture_flags(found)

    def preview(self, question: Question, rule: WatchRule, since: When) -> Preview:
        scope = self._scope(question.selection, since, None)
        moments = self._history.select([], PREVIEWED_MOMENTS, scope)
        scores = self._history.scores(Probes([question.probe]), moments)
        found = replay_watch(moments, scores, rules_of([rule]), rule.allows)
        earliest = max(min(moment.started_at for moment in moments), scope.since) if moments else None
        return Preview(len(found), earliest, self._with_picture_flags(found[:100]))

    def close(self) -> None:
        for chore in self.chores:
            chore.stop()
        self._save_now()

    def _with_picture_flags(self, segments: list[PastSegment]) -> list[PastSegment]:
        pictured = self.store.with_pictures([segment.moment for segment in segments])
        return [replace(segment, has_picture=segment.moment in pictured) for segment in segments]

    def _scope(self, selection: Selection, since: When, until: When) -> Scope:
        dates = span_of(since, until, self._clock.now())
        self._save_now()
        streams = selection.streams or None
        if selection.tags:
            tagged = {s.spec.name for s in self._table.streams() if not selection.tags.isdisjoint(s.spec.tags)}
            streams = frozenset(tagged & streams if streams else tagged)
        return Scope(*dates, streams, selection.zones or None)

    def _save_now(self) -> None:
        with contextlib.suppress(Unavailable):
            self._recorder.save(refresh=True)

    def _index(self) -> None:
        if not self._history.index.catch_up(at_most=8):
            self.chores[1].wake()
