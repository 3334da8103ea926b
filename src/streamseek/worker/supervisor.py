"""Keeps a worker running and carries its reports to the engine."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

from streamseek.common.errors import StreamseekError, Unavailable
from streamseek.worker.interface import Assignment, Report, Worker, WorkerLost

REPORT_SECONDS = 0.25  # the longest wait for news, and so for the engine to close
LONGEST_RESTART_SECONDS = 10.0  # between workers that keep failing
SET_ASIDE_SECONDS = 2.0  # for a stream's first crash
LONGEST_SET_ASIDE_SECONDS = 3600.0
FADING_SECONDS = 3600.0
CRASHED = "Its video crashed the decoder. It is set aside for a while, so that other streams are not disturbed."

log = logging.getLogger(__name__)


class ReportListener(Protocol):
    def take(self, report: Report) -> None: ...

    def lose(self, keys: list[int], cause: str) -> None:
        """These streams have no worker just now."""


class Penalty(NamedTuple):
    """Ten times as long for each crash, and a tenth again for each hour that the stream has then run well."""

    seconds: float = 0.0
    until: float = 0.0

    def after_crash(self, now: float) -> Penalty:
        faded = self.seconds * 0.1 ** (max(now - self.until, 0) / FADING_SECONDS)
        seconds = min(max(10 * faded, SET_ASIDE_SECONDS), LONGEST_SET_ASIDE_SECONDS)
        return Penalty(seconds, now + seconds)


class Supervisor:
    """Remembers every assignment, so that a new worker carries on where a lost one stopped."""

    def __init__(self, start_worker: Callable[[], Worker]) -> None:
        self.restarts = 0
        self.problem: str | None = "The video worker is starting."
        self._start_worker = start_worker
        self._worker: Worker | None = None
        self._assignments: dict[int, Assignment] = {}
        self._set_aside: dict[int, float] = {}  # streams that crashed a worker, and until when
        self._penalties: dict[int, Penalty] = {}
        self._lock = threading.Lock()
        self._tried = threading.Event()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, listener: ReportListener) -> None:
        self._thread = threading.Thread(target=self._run, args=(listener,), name="supervisor", daemon=True)
        self._thread.start()

    def wait_until_started(self) -> None:
        self._tried.wait()
        if not self._worker:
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
            self._penalties.pop(key, None)
            self.worker.release(key)

    def close(self) -> None:
        self._closed.set()
        if (worker := self._worker) and self._thread:
            worker.close()
            self._thread.join()

    def _run(self, listener: ReportListener) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            started = time.monotonic()
            try:
                with contextlib.closing(self._start_worker()) as worker:
                    self._serve(worker, listener)
            except Exception as error:
                self._worker = None
                self.problem = str(error) or repr(error)
                if not self._tried.is_set():  # a worker that cannot even start fails the engine's own start
                    self._tried.set()
                    return
                if not self._closed.is_set():
                    self.restarts += 1
                    log.error("%s Starting another.", self.problem, exc_info=not isinstance(error, StreamseekError))
                    listener.lose(list(self._assignments), self.problem)
                    if isinstance(error, WorkerLost) and error.culprit is not None:
                        self._blame(error.culprit, listener)
            steady = time.monotonic() - started > LONGEST_RESTART_SECONDS
            pause = 0 if steady else min(2 * pause + 0.25, LONGEST_RESTART_SECONDS)

    def _blame(self, key: int, listener: ReportListener) -> None:
        penalty = self._penalties[key] = self._penalties.get(key, Penalty()).after_crash(time.monotonic())
        self._set_aside[key] = penalty.until
        listener.lose([key], CRASHED)

    def _serve(self, worker: Worker, listener: ReportListener) -> None:
        problem = worker.report(0).problem  # a cluster has no node ready yet
        with self._lock:
            for key in self._assignments.keys() - self._set_aside.keys():
                worker.assign(self._assignments[key])
            self._worker = worker
            self.problem = problem
        self._tried.set()
        nodes: dict[str, int] = {}
        while (report := worker.report(REPORT_SECONDS)) and not self._closed.is_set():
            listener.take(report)
            self.problem = report.problem
            self.restarts += len(nodes.keys() - report.nodes.keys())
            nodes = report.nodes
            if report.crashed is not None:
                self._blame(report.crashed, listener)
            for key in [key for key, until in self._set_aside.items() if until < time.monotonic()]:
                with self._lock:
                    del self._set_aside[key]
                    if key in self._assignments:
                        worker.assign(self._assignments[key])
