"""Keeps new queries from starving the streams."""

import contextlib
import threading
import time
from collections.abc import Iterator

import numpy as np

from streamseek.common.errors import Busy, Unavailable
from streamseek.common.limits import MAX_WAITING_QUERIES
from streamseek.models.space import TextEncoder

SHARE_OF_A_CORE = 0.4  # more answers a flood of new queries sooner, at the streams' cost
BURST_SECONDS = 5.0  # of encoding, before that limit applies
CLOSING_SECONDS = 10.0
LONGEST_JOB_SECONDS = 1.0  # a longer one is the model loading, or a stall of the machine


class Throttle:
    """One job at a time, at full speed for a burst and then within a share of a core."""

    def __init__(self) -> None:
        self._places = threading.Semaphore(MAX_WAITING_QUERIES)
        self._turn = threading.Lock()
        self._credit = BURST_SECONDS
        self._updated = time.monotonic()
        self._closed = False

    def close(self) -> None:
        """Waits for the job in hand. Python aborts if it exits while a thread is inside ONNX Runtime."""
        self._closed = True
        if self._turn.acquire(timeout=CLOSING_SECONDS):
            self._turn.release()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise Busy(f"More than {MAX_WAITING_QUERIES} new queries are waiting. Try again in a moment.")
        try:
            with self._turn:
                if self._closed:
                    raise Unavailable("The engine has been closed.")
                self._credit = min(self._credit + (time.monotonic() - self._updated) * SHARE_OF_A_CORE, BURST_SECONDS)
                self._updated = time.monotonic()
                time.sleep(max(-self._credit / SHARE_OF_A_CORE, 0))
                started = time.monotonic()
                yield
                self._credit -= min(time.monotonic() - started, LONGEST_JOB_SECONDS)
        finally:
            self._places.release()


class ThrottledEncoder:
    def __init__(self, encoder: TextEncoder, throttle: Throttle) -> None:
        self._encoder = encoder
        self._throttle = throttle

    def encode(self, text: str) -> np.ndarray:
        with self._throttle.turn():
            return self._encoder.encode(text)

    def unknown_words(self, text: str) -> list[str]:
        return self._encoder.unknown_words(text)
