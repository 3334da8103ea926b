"""Which form of worker the settings ask for."""

import functools
import os
from collections.abc import Callable

from streamseek.models.space import Space
from streamseek.worker.interface import Worker
from streamseek.worker.process import ProcessWorker


def worker_form(ray: str | None) -> Callable[[Space], Worker]:
    """Raises at once if Ray is asked for and not installed."""
    if not ray:
        return ProcessWorker
    if ray == "local":  # Ray reads this as it is imported; on any system it means loopback only
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from streamseek.worker.cluster import ClusterWorker

    return functools.partial(ClusterWorker, address=ray)
