"""How the engine is doing."""

import time
from dataclasses import dataclass
from typing import get_args

import numpy as np

from streamseek.delivery.courier import Outcome
from streamseek.engine.runtime import Runtime
from streamseek.looks.policy import OVERDUE_SECONDS, PATIENCE
from streamseek.spaces.models import Progress
from streamseek.store.retention import Reach

LATE_CUT_SECONDS, STALE_SECONDS = 1.0, PATIENCE * OVERDUE_SECONDS
OVERLOADED = (
    "Streams are looked at too rarely for this machine. Use fewer streams or zones, smaller video, or more cores."
)


@dataclass(frozen=True)
class Status:
    ready: bool  # searches can be answered
    problems: list[str]  # empty when all is well; a stream's own trouble is in its `error`
    warnings: list[str]  # it works, but not as well as it could
    preparing: Progress | None  # on the first run
    streams: int
    live_streams: int
    oldest_look_seconds: float
    cut_delay_seconds: float  # from a cut to its look, lately
    worker_restarts: int
    nodes: dict[str, int]  # the streams on each node of a cluster
    deliveries_waiting: int
    deliveries: dict[str, dict[str, int]]  # attempts by channel, and by "sent", "failed" or "dropped"
    stored_bytes: int  # what counts towards `max_gigabytes`
    reach: Reach  # how far back what is stored goes


def status_of(runtime: Runtime) -> Status:
    snapshot, courier = runtime.table.snapshot(), runtime.alerting.courier
    live, outcomes = snapshot.rows["live"], courier.outcomes.copy()
    oldest = float((time.monotonic() - snapshot.rows["looked_at"][live]).max(initial=0))
    overloaded = live.sum() > 1 and (runtime.last_report.cut_delay_seconds > LATE_CUT_SECONDS or oldest > STALE_SECONDS)
    return Status(
        ready=runtime.loaded.is_set() and not runtime.failure,
        problems=runtime.problems(),
        warnings=[OVERLOADED] * bool(overloaded) + runtime.upkeep.warnings(),
        cut_delay_seconds=round(runtime.last_report.cut_delay_seconds, 3),
        preparing=runtime.preparing,
        streams=len(snapshot.layout.rows),
        live_streams=int(live[snapshot.layout.owners == np.arange(len(live))].sum()),
        oldest_look_seconds=round(oldest, 3),
        worker_restarts=runtime.supervisor.restarts,
        nodes=runtime.last_report.nodes,
        deliveries_waiting=courier.waiting,
        deliveries={
            kind: {end: outcomes[kind, end] for end in get_args(Outcome)} for kind in ("webhook", "mqtt", "notify")
        },
        stored_bytes=runtime.upkeep.retention.used_bytes,
        reach=runtime.upkeep.retention.reach,
    )
