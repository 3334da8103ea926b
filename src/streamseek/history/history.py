"""The engine's history: recording it, indexing it, and asking it."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from streamseek.common.errors import InvalidInput, Unavailable
from streamseek.common.periodic import PeriodicTask
from streamseek.common.times import When, span_of
from streamseek.config.settings import Settings
from streamseek.history.index import Scope
from streamseek.history.moments import Moment, MomentStore
from streamseek.history.recorder import Recorder
from streamseek.history.search import MomentSearch, PastResults, PastSegment
from streamseek.history.stored_parts import view_of
from streamseek.ingest.pictures import Box, with_box, within
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import Probe, probes_of
from streamseek.search.questions import Question
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.streams.layout import Selection
from streamseek.streams.registry import Registry
from streamseek.worker.supervisor import Supervisor

SAVE_SECONDS = 0.5  # what a crash can lose
INDEX_SECONDS = 5.0  # a search indexes whatever is newer


class History:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        database: Database,
        clock: Clock,
        registry: Registry,
        supervisor: Supervisor,
    ) -> None:
        self._clock = clock
        self._registry = registry
        self._store = MomentStore(database, pipeline.space.id)
        self._search = MomentSearch(self._store, pipeline.calibration)
        self._recorder = Recorder(self._store, clock, registry, supervisor, pipeline.space.profile)
        if settings.history_days:
            registry.subscribe(self._recorder)
        self.tasks = (
            PeriodicTask("history recorder", self._recorder.save, SAVE_SECONDS),
            PeriodicTask("history index", self._index, INDEX_SECONDS),
        )

    def search(self, question: Question, since: When, until: When, limit: int) -> PastResults:
        probe = question.probe
        found = self._search.search(probe, self.scope(question.selection, since, until), limit)
        results = PastResults(self.completed(probe, found))
        results.understood = probe.understood
        results.warnings = probe.warnings
        return results

    def scored_moments(self, probe: Probe, scope: Scope, count: int) -> tuple[list[Moment], np.ndarray, np.ndarray]:
        """The newest, whatever they score. Also their scores, and which of those are from scenery."""
        moments = self._search.select([], count, scope)
        return moments, *self._search.scores_and_scenery(probes_of(probe), moments)

    def picture(self, moment: int, box: Sequence[float | str] | None) -> bytes:
        if not isinstance(moment, Integral):
            raise InvalidInput("Give the number that is a segment's `moment`.")
        if box is None:
            return self._store.picture(int(moment))
        drawn = _checked_box(box)
        stored = next((each.parts for each in self._store.with_ids([int(moment)])), None)
        return with_box(self._store.picture(int(moment)), within(drawn, view_of(stored)))

    def completed(self, probe: Probe, segments: list[PastSegment]) -> list[PastSegment]:
        """With their boxes, and whether each still has its picture."""
        pictured = self._store.with_pictures([segment.moment for segment in segments])
        boxed = self._search.with_boxes(probe, segments)
        return [replace(segment, has_picture=segment.moment in pictured) for segment in boxed]

    def scope(self, selection: Selection, since: When, until: When) -> Scope:
        dates = span_of(since, until, self._clock.now())
        self._save_now()
        streams = selection.streams or None
        if selection.tags:
            tagged = {s.spec.name for s in self._registry.streams() if not selection.tags.isdisjoint(s.spec.tags)}
            streams = frozenset(tagged & streams if streams else tagged)
        return Scope(*dates, streams, selection.zones or None)

    def close(self) -> None:
        for task in self.tasks:
            task.stop()
        self._save_now()

    def _save_now(self) -> None:
        with contextlib.suppress(Unavailable):
            self._recorder.save(refresh=True)

    def _index(self) -> None:
        if not self._search.index.catch_up(at_most=8):
            self.tasks[1].wake()


def _checked_box(box: Sequence[float | str]) -> Box:
    with contextlib.suppress(TypeError, ValueError):
        left, top, right, bottom = map(float, box)
        if 0 <= left <= right <= 1 and 0 <= top <= bottom <= 1:
            return left, top, right, bottom
    raise InvalidInput("A box is its left, top, right and bottom, each from 0 to 1.")
