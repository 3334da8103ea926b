"""One stream inside a worker: its newest frame, and the pictures made from it."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import av
import numpy as np

from streamseek.looks.conditions import Condition, ConditionTracker, is_broken
from streamseek.looks.lighting import Lighting
from streamseek.looks.sketch import Sketcher
from streamseek.sources.decoder import Effort
from streamseek.sources.health import Health, State
from streamseek.sources.pictures import WHOLE, Scaler, jpeg, model_picture
from streamseek.sources.reader import Reader
from streamseek.sources.tape import Tape
from streamseek.worker.interface import Assignment, LookId

PUSH_SILENCE_SECONDS = 10.0
KEPT_SECONDS = 4.0  # for the pictures of looks, apart from each view's newest
KEPT_GLIMPSES = 2  # the newest, and the one just before a cut
BROKEN_SECONDS = 10.0  # grey for longer than this is really what the camera sees


@dataclass(frozen=True)
class Glimpse:
    frame: av.VideoFrame
    seconds: float
    sketches: dict[int, np.ndarray]  # by view
    blind_views: set[int]


class Feed:
    def __init__(self, assignment: Assignment, on_glimpse: Callable[[], None], hardware_decoder: str | None) -> None:
        self.assignment = assignment
        self.glimpse: Glimpse | None = None
        self.unobserved: deque[Glimpse] = deque(maxlen=KEPT_GLIMPSES)
        self._on_glimpse = on_glimpse
        # PyAV alters a frame's colour tags while it scales, so two threads must not share one.
        self._lock = threading.Lock()
        self._sketcher, self._for_looks, self._for_viewers = Sketcher(), Scaler(), Scaler()
        self._shown: tuple[tuple[float, int], bytes] | None = None
        self._conditions = ConditionTracker()
        self._lighting: dict[int, Lighting] = {}  # by view
        self._condition: Condition | None = None
        self._sound_at = -BROKEN_SECONDS
        self._look_pictures: dict[LookId, bytes] = {}
        source = assignment.source and replace(assignment.source, hardware_decoder=hardware_decoder)
        self._reader = Reader(source, self.receive, assignment.key) if source else None
        self.effort = self._reader.effort if self._reader else Effort()

    @property
    def tape(self) -> Tape | None:
        return self._reader.tape if self._reader else None

    def receive(self, frame: av.VideoFrame, seconds: float) -> None:
        zones = self.assignment.zones
        with self._lock:
            sketches = dict(zip((self.assignment.key, *zones), self._sketcher.sketches(frame, zones.values())))
        if not is_broken(sketches[self.assignment.key]):
            self._sound_at = seconds
        elif seconds < self._sound_at + BROKEN_SECONDS:
            return
        self._condition = self._conditions.update(sketches[self.assignment.key], seconds)
        self._lighting = {view: self._lighting.get(view) or Lighting() for view in sketches}
        blind_views = {view for view, sketch in sketches.items() if self._lighting[view].is_blind(sketch, seconds)}
        self.glimpse = Glimpse(frame, seconds, sketches, blind_views)
        self.unobserved.append(self.glimpse)
        self._on_glimpse()

    def health(self) -> Health:
        health = self._connection_health()
        return replace(health, condition=self._condition) if self._condition and health.state is State.LIVE else health

    def _connection_health(self) -> Health:
        now = time.monotonic()
        if self._reader:
            return self._reader.health(now)
        if not self.glimpse:
            return Health()
        if now - self.glimpse.seconds > PUSH_SILENCE_SECONDS:
            return Health(State.RECONNECTING, "No frame has been pushed lately.")
        return Health(State.LIVE)

    def look_at(self, glimpse: Glimpse, view: int, side: int, model_side: int) -> np.ndarray:
        """The picture for the model. A JPEG of it is kept a while, for history and alerts."""
        with self._lock:
            zones = self.assignment.zones
            region = self._for_looks.region(glimpse.frame, side, zones.get(view, WHOLE))
            self._look_pictures[view, glimpse.seconds] = jpeg(region)
            newest, oldest = dict(self._look_pictures.keys()), glimpse.seconds - KEPT_SECONDS
            self._look_pictures = {
                (key, seconds): picture
                for (key, seconds), picture in self._look_pictures.items()
                if seconds > oldest or (seconds == newest[key] and key in self.assignment.views)
            }
        return model_picture(region, model_side)

    def look_picture(self, look: LookId) -> bytes | None:
        return self._look_pictures.get(look)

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
