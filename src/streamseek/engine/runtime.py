"""Builds the engine's parts, starts them in order, and stops them in reverse."""

import contextlib
import functools
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits

from streamseek.engine.alert_media import AlertMedia
from streamseek.engine.alerting import Alerting
from streamseek.engine.past import Past
from streamseek.engine.questions import Questions
from streamseek.engine.streams import Streams
from streamseek.engine.supervisor import Supervisor
from streamseek.engine.table import Table
from streamseek.engine.throttle import Throttle
from streamseek.engine.upkeep import Upkeep
from streamseek.errors import StreamseekError, Unavailable
from streamseek.methods import Pipeline
from streamseek.settings import Settings
from streamseek.spaces.base import Space
from streamseek.spaces.models import Progress
from streamseek.spaces.progress_bar import prepare_with_bar
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.store.media import MediaStore
from streamseek.store.records import Records
from streamseek.worker.interface import Report, Worker
from streamseek.worker.process import ProcessWorker

LOADING_SECONDS = 15.0


class Runtime:
    """The store and the streams are there at once. The model loads on a thread, so a page can show its progress."""

    def __init__(self, settings: Settings, start_worker: Callable[[Space], Worker] | None) -> None:
        self.preparing: Progress | None = None
        self.last_report = Report(0)
        self.failure: Exception | None = None
        self.loaded, self.closed = threading.Event(), threading.Event()
        self._questions: Questions | None = None
        self._throttle = Throttle()
        self._pipeline = pipeline = Pipeline(settings)
        with contextlib.ExitStack() as stack:
            # Between the engine's many small products, idle BLAS threads would spin on the encoder's cores.
            stack.enter_context(threadpool_limits(1, "blas"))
            folder = settings.data_dir or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="streamseek-")))
            self.database = stack.enter_context(contextlib.closing(Database(folder, settings.max_gigabytes * 1e9)))
            self.clock = clock = Clock(self.database)
            self.table = Table(pipeline.board())
            self.supervisor = Supervisor(
                functools.partial(start_worker or _usual_worker(settings), pipeline.space),
                self._on_report,
                self.table.lose,
            )
            stack.callback(self.supervisor.close)
            self.streams = Streams(settings, self.table, self.supervisor, Records(self.database, "stream"))
            for spec in settings.streams:
                self.streams.give(spec)
            self.past = Past(settings, pipeline, self.database, clock, self.table, self.supervisor)
            media = MediaStore(self.database)
            self.upkeep = Upkeep(settings, self.database, clock, media)
            alert_media = AlertMedia(media, self.supervisor, self.upkeep.retention)
            self.alerting = Alerting(settings, self.database, clock, self.table, alert_media)
            for part in (self.upkeep, self.past, self.alerting):
                stack.callback(part.close)
            stack.callback(self._throttle.close)
            self._parts = stack.pop_all()
        self.alerting.start()
        for chore in (*self.past.chores, self.upkeep.chore):
            chore.start()
        threading.Thread(target=self._load, name="loader", daemon=True).start()

    @property
    def questions(self) -> Questions:
        self.loaded.wait(0 if self.preparing else LOADING_SECONDS)
        if self.closed.is_set():
            raise Unavailable("The engine has been closed.")
        if not self._questions:
            raise Unavailable(str(self.failure or "The model is being prepared, on this first run only."))
        return self._questions

    def problems(self) -> list[str]:
        chores = (chore.problem for chore in (*self.past.chores, *self.alerting.chores, self.upkeep.chore))
        loading = None if self.loaded.is_set() else "The model is loading."
        return [
            str(p) for p in (self.failure or loading or self.supervisor.problem, self.database.problem, *chores) if p
        ]

    def close(self) -> None:
        self.closed.set()
        self._parts.close()

    def _load(self) -> None:
        try:
            prepare_with_bar(self._pipeline.space, lambda progress: setattr(self, "preparing", progress))
            self.preparing = None
            self.supervisor.start()
            questions = Questions(self._pipeline, self.table, self.supervisor, self._throttle)
            self.supervisor.wait_until_started()
            self._questions = questions
        except Exception as error:
            self.failure = (
                error if isinstance(error, StreamseekError) else Unavailable(f"The model did not load: {error}")
            )
            return
        finally:
            self.loaded.set()
        self.alerting.watches.activate(questions, self.closed)

    def _on_report(self, report: Report) -> None:
        version, self.last_report = self.table.version, report
        for key, health in list(report.health.items()):
            if health.channels:
                del report.health[key]
                self.streams.expand(key, health.channels)
        if sightings := self.table.apply(report):
            self.past.observe(sightings)
        if self.table.version != version:
            self.alerting.watcher.chore.wake()


def _usual_worker(settings: Settings) -> Callable[[Space], Worker]:
    if not settings.ray:
        return ProcessWorker
    if settings.ray == "local":  # Ray reads this as it is imported; on any system it means loopback only
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from streamseek.worker.cluster import ClusterWorker

    return functools.partial(ClusterWorker, address=settings.ray)
