"""Prometheus metrics."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from streamseek.engine import Engine


class Metrics(Collector):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.registry = CollectorRegistry()
        self.registry.register(self)
        self.query_seconds = Histogram("streamseek_query_seconds", "Time to answer.", ["kind"], registry=self.registry)

    def collect(self) -> Iterator[Metric]:
        streams = self._engine.streams()
        status = self._engine.status()
        for family, name, meaning, value in (
            (CounterMetricFamily, "looks", "Looks by the encoder.", lambda stream: stream.looks),
            (CounterMetricFamily, "reconnects", "Failed or lost connections.", lambda stream: stream.reconnects),
            (GaugeMetricFamily, "look_age_seconds", "Age of the last look.", lambda stream: stream.age_seconds),
            (GaugeMetricFamily, "stream_live", "1 while a stream is live.", lambda stream: stream.state == "live"),
        ):
            metric = family(f"streamseek_{name}", meaning, labels=["stream"])
            for stream in streams:
                if (own := value(stream)) is not None:
                    metric.add_metric([stream.name], own)
            yield metric
        deliveries = CounterMetricFamily("streamseek_deliveries", "Attempts to deliver.", labels=["channel", "outcome"])
        for channel, outcomes in status.deliveries.items():
            for outcome, count in outcomes.items():
                deliveries.add_metric([channel, outcome], count)
        yield deliveries
        yield GaugeMetricFamily("streamseek_deliveries_waiting", "Not yet accepted.", status.deliveries_waiting)
        yield CounterMetricFamily("streamseek_worker_restarts", "Workers lost.", status.worker_restarts)
        yield GaugeMetricFamily("streamseek_healthy", "1 while /healthz is well.", not status.problems)
