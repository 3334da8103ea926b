"""Keeps a worker running and carries its reports to the engine."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable

from streamseek.errors import Unavailable
from streamseek.worker.interface import Assignment, Report, Worker

REPORT_SECONDS = 0.25
LONGEST_RESTART_SECONDS = 10.0

log = logging.getLogger(__name__)


class Supervisor:
    """Remembers every assignment, so that a new worker carries on where a lost one stopped."""

    def __init__(
        self,
        start_worker: Callable[[], Worker],
        on_report: Callable[[Report], None],
        on_loss: Callable[[list[int], str], None],
    ) -> None:
        self.restarts = 0
        self.problem: str | None = "The video worker is starting."
        self._start_worker, self._on_report, self._on_loss = start_worker, on_report, on_loss
        self._worker: Worker | None = None
        self._assignments: dict[int, Assignment] = {}
        self._lock = threading.Lock()
        self._tried, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="supervisor", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wait_until_started(self) -> None:
        self._tried.wait()
        if self.problem:
            self.close()
            raise Unavailable(self.problem)

    @property
    def worker(self) -> Worker:
        if not (worker := self._worker):
            raise Unavailable(self.problem)
        return worker

    def assign(self, assignment: Assignment) -> None:
        with self._lock, contextlib.suppress(Unavailable):
            self._assignments[assignment.key] = assignment
            self.worker.assign(assignment)

    def release(self, key: int) -> None:
        with self._lock, contextlib.suppress(Unavailable):
            del self._assignments[key]
            self.worker.release(key)

    def close(self) -> None:
        self._closed.set()
        if worker := self._worker:
            worker.close()
            self._thread.join()

    def _run(self) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            started = time.monotonic()
            try:
                with contextlib.closing(self._start_worker()) as worker:
                    self._serve(worker)
            except Exception as error:
                self._worker, self.problem = None, str(error) or repr(error)
                self._tried.set()
                if not self._closed.is_set():
                    self.restarts += 1
                    log.error("%s Starting another.", self.problem, exc_info=not isinstance(error, Unavailable))
                    self._on_loss(list(self._assignments), self.problem)
            steady = time.monotonic() - started > LONGEST_RESTART_SECONDS
            pause = 0 if steady else min(2 * pause + 0.25, LONGEST_RESTART_SECONDS)

    def _serve(self, worker: Worker) -> None:
        with self._lock:
            for assignment in self._assignments.values():
                worker.assign(assignment)
            self._worker, self.problem = worker, None
        self._tried.set()
        while not self._closed.is_set():
            self._on_report(worker.report(REPORT_SECONDS))
