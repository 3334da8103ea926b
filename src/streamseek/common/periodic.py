"""A job that a thread repeats until it is stopped."""

import logging
import threading
from collections.abc import Callable

from streamseek.common.errors import Unavailable

log = logging.getLogger(__name__)


class PeriodicTask:
    """Runs every `seconds`, or sooner when woken. A failure is reported once and the job is tried again."""

    def __init__(self, name: str, job: Callable[[], object], seconds: float) -> None:
        self.problem: str | None = None
        self._job = job
        self._seconds = seconds
        self._woken = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                self._job()
                self.problem = None
            except Unavailable:
                pass  # the store or the worker, each of which reports its own trouble
            except Exception:
                if not self.problem:
                    log.exception("The %s failed.", self._thread.name)
                self.problem = f"The {self._thread.name} is failing. See the log."
            if not self._stopped:
                self._woken.wait(self._seconds)
