"""Keeps a burst of alerts from opening many connections to one host at the same instant.

A small server queues about five, and TCP repeats each of the others only after a second or more.
"""

import contextlib
import functools
import threading
import time
from collections import deque
from collections.abc import Iterator

AT_ONCE = 4  # messages to one host. More is faster in a burst, and overwhelms small receivers
ACCEPTED_SECONDS = 0.08  # a request this old has left the host's queue, so a slow one holds up nothing for longer
REMEMBERED_HOSTS = 4096

_finding = threading.Lock()


class Gate:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: deque[tuple[float, threading.Event]] = deque(maxlen=AT_ONCE)  # each one's start and end

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        finished = threading.Event()
        with self._lock:
            if len(self._recent) == AT_ONCE:
                started_at, oldest_finished = self._recent[0]
                oldest_finished.wait(started_at + ACCEPTED_SECONDS - time.monotonic())
            self._recent.append((time.monotonic(), finished))
        try:
            yield
        finally:
            finished.set()


def turn_at(url: str) -> contextlib.AbstractContextManager[None]:
    # Not `urlsplit`, which refuses some Apprise addresses.
    host = url.partition("://")[2].partition("/")[0].rpartition("@")[2]
    with _finding:  # or threads that ask together would each make a gate
        return _gate_of(host).turn()


@functools.lru_cache(REMEMBERED_HOSTS)
def _gate_of(host: str) -> Gate:
    return Gate()
