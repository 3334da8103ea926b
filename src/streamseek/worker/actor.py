"""A worker as a Ray actor. This is the only module that imports Ray."""

import contextlib
import logging
import math
import os
import socket
import threading
import time
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Any
from urllib.parse import urlsplit

from streamseek.common.errors import MissingExtra, StreamseekError, Unavailable
from streamseek.models.published import prepare
from streamseek.models.space import Space
from streamseek.worker.interface import Assignment, Report, WorkerLost
from streamseek.worker.process import ProcessWorker

# Without the second, Ray prints a stack trace on SIGTERM.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1"}
try:
    import ray
    from ray.exceptions import RayError, RayTaskError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
except ImportError:
    raise MissingExtra("`--ray`", "ray") from None

ANSWER_SECONDS = 5.0  # a node that is silent for longer loses its streams
HEAD_SECONDS = 0.1  # for which a survey holds up the reports
LOCAL_STORE_BYTES = 200_000_000  # Ray's own default is a large share of the machine's memory

log = logging.getLogger(__name__)


def connect(address: str) -> None:
    local: dict[str, Any] = {
        "include_dashboard": False,
        "object_store_memory": LOCAL_STORE_BYTES,
        "_node_ip_address": "127.0.0.1",
    }
    try:
        head = urlsplit(address if "//" in address else f"//{address}")
        if head.port:  # Ray itself would keep trying for many minutes
            socket.create_connection((head.hostname, head.port), ANSWER_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **(local if address == "local" else {}))
    except ConnectionError, TimeoutError:
        raise Unavailable(
            f"No Ray cluster answers at {address!r}. Start one with `ray start --head`, or use `--ray local`."
        ) from None
    except (OSError, ValueError, RuntimeError) as error:
        raise Unavailable(f"Cannot join the Ray cluster at {address}: {str(error).splitlines()[0]}") from None


class Head:
    """Asked on a thread, because Ray waits a minute for a head that has died."""

    def __init__(self) -> None:
        self._asker = ThreadPool(1)
        self._heard_at = time.monotonic()
        self._answer: AsyncResult[list[dict[str, Any]]] | None = None

    @property
    def is_silent(self) -> bool:
        return bool(self._answer) and time.monotonic() - self._heard_at > ANSWER_SECONDS

    def live_nodes(self) -> dict[str, tuple[str, float]] | None:
        """The address and the cores of each node that offers any. None until the head has answered."""
        answer = self._answer = self._answer or self._asker.apply_async(ray.nodes)
        answer.wait(HEAD_SECONDS)
        if not answer.ready():
            return None
        self._answer = None
        self._heard_at = time.monotonic()
        return {
            node["NodeID"]: (node["NodeManagerAddress"], cores)
            for node in answer.get()
            if node["Alive"] and (cores := node["Resources"].get("CPU"))
        }

    def leave(self) -> None:
        self._asker.terminate()
        ray.shutdown()


def wait_for_any(nodes: list[Node], seconds: float) -> Node | None:
    """The node with a report to take that has waited longest."""
    waiting = {node.next_report: node for node in sorted(nodes, key=lambda node: node.heard_at)}
    if not waiting:
        time.sleep(seconds)
        return None
    ready, _ = ray.wait(list(waiting), timeout=seconds)
    return waiting[ready[0]] if ready else None


class Host:
    """Runs on the node. Its worker is a child process there too, so that a crash can be pinned on a stream."""

    def __init__(self, space: Space) -> None:
        prepare(space.models, lambda progress: None)
        self._worker = ProcessWorker(space)
        self._turn = threading.Lock()
        self._changes = 0
        self._pending: dict[int, tuple[str, Any]] = {}

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._worker, method)(*arguments)

    def change(self, number: int, method: str, argument: Any) -> None:
        """Calls run on several threads, so those that must keep their order are numbered."""
        with self._turn:
            self._pending[number] = method, argument
            while self._changes in self._pending:
                self.call(*self._pending.pop(self._changes))
                self._changes += 1


class Node:
    """The engine's end of one node's actor."""

    def __init__(self, space: Space, name: str, address: str, cores: float) -> None:
        self.name = name
        self.is_ready = False
        self.heard_at = time.monotonic()
        self.title = f"{address} {name[:8]}"
        self.streams: dict[int, int] = {}  # the number of views of each
        self._cores = cores
        self._views = 0
        self._changes = 0
        self._has_answered = False
        on_node = NodeAffinitySchedulingStrategy(name, soft=False)
        # It reserves one CPU and no GPU, for which Ray would give it one thread and may hide the GPUs.
        variables = {"OMP_NUM_THREADS": str(math.ceil(cores)), "RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1"}
        whole_node = {"env_vars": variables}
        self._actor: Any = (
            ray.remote(Host)
            .options(num_cpus=min(cores, 1), max_concurrency=32, scheduling_strategy=on_node, runtime_env=whole_node)
            .remote(space)
        )
        self.next_report = self.start_call("report", 0)

    @property
    def is_silent(self) -> bool:
        late = self.is_ready and time.monotonic() - self.heard_at > ANSWER_SECONDS
        return late and not ray.wait([self.next_report], timeout=0)[0]

    def load(self, more_views: int = 0) -> float:
        return (self._views + more_views) / self._cores

    def assign(self, assignment: Assignment) -> None:
        self._change("assign", assignment, assignment.key, len(assignment.views))

    def release(self, key: int) -> None:
        self._change("release", key, key, 0)

    def take_report(self, wait_seconds: float) -> Report:
        try:
            report = self._result(self.next_report)
        except Unavailable as error:
            if not self._has_answered:
                log.error("A node could not start its worker: %s", error)
            raise error if isinstance(error, WorkerLost) else WorkerLost(str(error)) from None
        self.is_ready = True
        self.heard_at = time.monotonic()
        self.next_report = self.start_call("report", wait_seconds)
        self._has_answered = True
        return report

    def call(self, method: str, *arguments: Any) -> Any:
        return self._result(self.start_call(method, *arguments))

    def start_call(self, method: str, *arguments: Any) -> Any:
        return self._actor.call.remote(method, *arguments)

    def result_or(self, call: Any, otherwise: Any) -> Any:
        try:
            return self._result(call)
        except Unavailable:
            return otherwise

    def close(self) -> None:
        with contextlib.suppress(RayError):
            ray.kill(self._actor)

    def _change(self, method: str, argument: Any, key: int, views: int) -> None:
        """Not waited for: if the node is gone, its next report says so."""
        self._views += views - self.streams.pop(key, 0)
        self.streams |= {key: views} if views else {}
        self._actor.change.remote(self._changes, method, argument)
        self._changes += 1

    def _result(self, call: Any) -> Any:
        try:
            return ray.get(call, timeout=ANSWER_SECONDS)
        except RayError as error:
            if isinstance(error, RayTaskError) and isinstance(error.cause, StreamseekError):
                raise error.cause from None
            raise WorkerLost(
                f"A node has stopped answering: {(str(error).strip() or repr(error)).splitlines()[-1]}"
            ) from None
