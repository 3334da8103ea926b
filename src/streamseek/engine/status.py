"""How the engine is doing."""

import time
from dataclasses import dataclass

import numpy as np

from streamseek.engine.runtime import Runtime
from streamseek.spaces.models import Progress


@dataclass(frozen=True)
class Status:
    ready: bool  # searches can be answered
    problems: list[str]  # empty when all is well; a stream's own trouble is in its `error`
    preparing: Progress | None  # on the first run
    streams: int
    live_streams: int
    oldest_look_seconds: float
    worker_restarts: int
    deliveries_waiting: int
    deliveries: dict[str, dict[str, int]]  # attempts by channel, and by "sent" or "failed"


def status_of(runtime: Runtime) -> Status:
    snapshot, courier = runtime.table.snapshot(), runtime.alerting.courier
    live, outcomes = snapshot.rows["live"], courier.outcomes.copy()
    return Status(
        ready=runtime.loaded.is_set() and not runtime.failure,
        problems=runtime.problems(),
        preparing=runtime.preparing,
        streams=len(snapshot.layout.rows),
        live_streams=int(live[snapshot.layout.owners == np.arange(len(live))].sum()),
        oldest_look_seconds=round(float((time.monotonic() - snapshot.rows["looked_at"][live]).max(initial=0)), 3),
        worker_restarts=runtime.supervisor.restarts,
        deliveries_waiting=courier.waiting,
        deliveries={
            kind: {end: outcomes[kind, end] for end in ("sent", "failed")} for kind in ("webhook", "mqtt", "notify")
        },
    )
