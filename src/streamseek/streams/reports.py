"""Where a worker's reports arrive in the engine."""

from streamseek.streams.registry import Registry
from streamseek.streams.streams import Streams
from streamseek.worker.interface import Report


class Reports:
    def __init__(self, registry: Registry, streams: Streams) -> None:
        self.latest = Report(0)
        self._registry = registry
        self._streams = streams

    def take(self, report: Report) -> None:
        self.latest = report
        for key, health in list(report.health.items()):
            if health.channels:
                del report.health[key]
                self._streams.expand(key, health.channels)
        self._registry.apply(report)

    def lose(self, keys: list[int], cause: str) -> None:
        self._registry.lose(keys, cause)
