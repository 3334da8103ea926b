"""A worker in a child process, so that a crash in a decoder or the encoder takes nothing else with it.

Calls travel as pickles over the child's standard streams. Unlike `multiprocessing`, that does not
import the user's script a second time, and addresses never appear among the child's arguments.
"""

import contextlib
import itertools
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from streamseek.ingest.threads import stream_in
from streamseek.models.space import Space
from streamseek.worker.interface import WorkerLost
from streamseek.worker.remote import RemoteWorker

START_SECONDS = 300.0  # for loading the model
ANSWER_SECONDS = 15.0  # a worker that takes longer over any call is replaced
# The child's own threads fill the cores, and hundreds of threads would each grow a heap.
CHILD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "4"}


class ProcessWorker(RemoteWorker):
    def __init__(self, space: Space) -> None:
        handle, self._crash_report = tempfile.mkstemp(prefix="streamseek-crash-")
        self._crash_text = os.fdopen(handle)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "streamseek.worker.child", self._crash_report],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | CHILD_ENVIRONMENT,
        )
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._sending = threading.Lock()
        self._lost = False
        self._culprit: int | None = None
        threading.Thread(target=self._receive, name="worker replies", daemon=True).start()
        try:
            self.call("start", space, wait_seconds=START_SECONDS)
        except BaseException:
            self.close()
            raise
        finally:
            with contextlib.suppress(OSError):  # in case the child never ran
                Path(self._crash_report).unlink()

    @property
    def pid(self) -> int:
        return self._child.pid

    def close(self) -> None:
        """The child stores nothing, so it needs no gentler end."""
        self._child.kill()
        self._child.wait()

    def call(self, method: str, *arguments: Any, wait_seconds: float = ANSWER_SECONDS) -> Any:
        assert self._child.stdin
        number = next(self._numbers)
        reply = self._waiting[number] = Future()
        try:
            with self._sending:
                if self._lost:
                    raise BrokenPipeError
                self._child.stdin.write(pickle.dumps((number, method, arguments)))
                self._child.stdin.flush()
            return reply.result(wait_seconds)
        except OSError:
            self.close()
            lost = WorkerLost("The video worker has stopped.")
            lost.culprit = self._culprit
            raise lost from None
        finally:
            del self._waiting[number]

    def _receive(self) -> None:
        assert self._child.stdin and self._child.stdout
        with self._child.stdout, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, result, error = pickle.load(self._child.stdout)
                if reply := self._waiting.get(number):
                    if error:
                        reply.set_exception(error)
                    else:
                        reply.set_result(result)
        with self._crash_text:
            self._culprit = stream_in(self._crash_text.read())
        with self._sending, contextlib.suppress(OSError):
            self._lost = True
            self._child.stdin.close()
        for reply in list(self._waiting.values()):
            if not reply.done():
                reply.set_exception(BrokenPipeError())
