"""One stream inside a worker: its newest frame, and the pictures made from it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import av
import numpy as np
from PIL import Image

from streamseek.looks.sketch import Sketcher
from streamseek.sources.pictures import WHOLE, Scaler, jpeg
from streamseek.sources.reader import Health, Reader, State
from streamseek.worker.interface import Assignment

PUSH_SILENCE_SECONDS = 10.0


@dataclass(frozen=True)
class Glimpse:
    frame: av.VideoFrame
    seconds: float
    sketches: dict[int, np.ndarray]  # by view


class Feed:
    def __init__(self, assignment: Assignment, on_glimpse: Callable[[], None]) -> None:
        self.assignment = assignment
        self.glimpse: Glimpse | None = None
        self._on_glimpse = on_glimpse
        # PyAV alters a frame's colour tags while it scales, so two threads must not share one.
        self._lock = threading.Lock()
        self._sketcher, self._for_looks, self._for_viewers = Sketcher(), Scaler(), Scaler()
        self._shown: tuple[tuple[float, int], bytes] | None = None
        self._reader = Reader(assignment.source, self.receive) if assignment.source else None

    def receive(self, frame: av.VideoFrame, seconds: float) -> None:
        zones = self.assignment.zones
        with self._lock:
            sketches = dict(zip((self.assignment.key, *zones), self._sketcher.sketches(frame, zones.values())))
        self.glimpse = Glimpse(frame, seconds, sketches)
        self._on_glimpse()

    def health(self) -> Health:
        now = time.monotonic()
        if self._reader:
            return self._reader.health(now)
        if not self.glimpse:
            return Health()
        if now - self.glimpse.seconds > PUSH_SILENCE_SECONDS:
            return Health(State.RECONNECTING, "No frame has been pushed lately.")
        return Health(State.LIVE)

    def region(self, frame: av.VideoFrame, view: int, side: int) -> Image.Image:
        with self._lock:
            return self._for_looks.region(frame, side, self.assignment.zones.get(view, WHOLE))

    def viewer_picture(self, longest_side: int) -> bytes | None:
        if not (glimpse := self.glimpse):
            return None
        with self._lock:
            if not self._shown or self._shown[0] != (glimpse.seconds, longest_side):
                picture = self._for_viewers.fitted(glimpse.frame, longest_side)
                self._shown = (glimpse.seconds, longest_side), jpeg(picture)
            return self._shown[1]

    def close(self) -> None:
        if self._reader:
            self._reader.close()
