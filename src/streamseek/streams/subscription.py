"""One analyser's observations as they come, for a program or a developer to read."""

import threading
from collections import deque
from collections.abc import Iterator

from streamseek.analysers.observation import Observation, Observations
from streamseek.streams.consumer import Consumer
from streamseek.streams.layout import View
from streamseek.streams.registry import Registry

KEPT_BATCHES = 1000  # a reader that falls further behind loses the oldest
CLOSING_SECONDS = 0.1  # how soon a reader notices that the engine has closed


class Subscription(Consumer):
    def __init__(self, analyser: str) -> None:
        self.analysers = (analyser,)
        self._batches: deque[tuple[Observations, list[View]]] = deque(maxlen=KEPT_BATCHES)
        self._arrived = threading.Event()

    def observe(self, observations: Observations, views: list[View]) -> None:
        self._batches.append((observations, views))
        self._arrived.set()

    def read(self, registry: Registry, closed: threading.Event) -> Iterator[tuple[str, Observation]]:
        """Each with its stream's name."""
        registry.subscribe(self)
        try:
            while not closed.is_set():
                self._arrived.wait(CLOSING_SECONDS)
                self._arrived.clear()
                while self._batches:
                    observations, views = self._batches.popleft()
                    yield from zip((view.stream.spec.name for view in views), observations)
        finally:
            registry.unsubscribe(self)
