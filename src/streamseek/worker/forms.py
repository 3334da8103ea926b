"""Which form of worker the settings ask for."""

import os

from streamseek.models.space import Space
from streamseek.worker.interface import Worker
from streamseek.worker.process import ProcessWorker


def start_worker(space: Space, ray: str | None) -> Worker:
    if not ray:
        return ProcessWorker(space)
    if ray == "local":  # Ray reads this as it is imported; on any system it means loopback only
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from streamseek.worker.cluster import ClusterWorker

    return ClusterWorker(space, ray)
