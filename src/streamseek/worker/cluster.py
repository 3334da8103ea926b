"""One worker for the engine that is really one on each node. This only decides which node has which stream."""

import contextlib
import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from streamseek.analysers.observation import LookId
from streamseek.common.errors import Unavailable
from streamseek.common.text import counted
from streamseek.ingest.health import StreamHealth, StreamState
from streamseek.worker.interface import ROUTINGS, Assignment, Report, Routing, WorkerLost
from streamseek.worker.nodes import Node, NodePool, Reply
from streamseek.worker.remote import RemoteWorker

SURVEY_SECONDS = 1.0  # how soon a node that joins or dies is noticed
MOVES_A_SURVEY = 8  # a moved stream is away for a moment, so only a few move at once
REST_SECONDS = 10.0  # before a node that could not start is tried again
MOVING = StreamHealth(StreamState.RECONNECTING, "It is moving to another worker.")

log = logging.getLogger(__name__)


class ClusterWorker(RemoteWorker):
    def __init__(self, pool: NodePool[Any]) -> None:
        self._pool = pool
        self._lock = threading.RLock()
        self._nodes: dict[str, Node] = {}
        self._assignments: dict[int, Assignment] = {}
        self._homes: dict[int, Node] = {}  # by view
        self._away: set[int] = set()  # streams taken from a node that have had no look since
        self._untold: set[int] = set()  # and those of them that the engine has yet to hear about
        self._offered: Sequence[str] = ()
        self._resting_until: dict[str, float] = {}  # by node
        self._last_holder: Node | None = None
        self._closed = False
        try:
            self._survey()
            pool.confirm_start()
        except BaseException:
            self.close()
            raise

    def assign(self, assignment: Assignment) -> None:
        with self._lock:
            self._assignments[assignment.key] = assignment
            if self._pool.on_demand and assignment.key not in self._homes:
                self._start_nodes(more_views=1)
            takers = (node for node in self._nodes.values() if node.takes_streams)
            if node := self._homes.get(assignment.key) or _least_loaded(takers):
                self._place(assignment, node)

    def release(self, key: int) -> None:
        with self._lock:
            if key in self._assignments:
                self._evict(key)
                del self._assignments[key]
            self._away.discard(key)
            self._untold.discard(key)

    def report(self, wait_seconds: float) -> Report:
        if time.monotonic() - self._surveyed_at > SURVEY_SECONDS:
            self._survey()
        with self._lock:
            waiting = sorted(self._nodes.values(), key=lambda node: node.heard_at)
        if not waiting:
            time.sleep(wait_seconds)
        node = self._pool.wait_for_any(waiting, wait_seconds) if waiting else None
        report = self._report_of(node, wait_seconds) if node else Report(time.monotonic())
        with self._lock:
            health = {key: own for key, own in report.health.items() if self._homes.get(key) is node}
            # A stream is away until it can be searched again, or has a trouble of its own.
            self._away -= {key for each in report.observations for key in each.stream.tolist()}
            self._away -= {key for key, own in health.items() if own.error or own.state is StreamState.ENDED}
            health |= {key: MOVING for key in self._away & health.keys() if health[key].state is StreamState.CONNECTING}
            health = dict.fromkeys(self._untold, MOVING) | health
            self._untold = set()
            nodes = {each.title: len(each.streams) for each in self._nodes.values() if each.is_ready}
            return replace(report, health=health, nodes=nodes, problem=self._problem())

    def call(self, method: str, *arguments: Any) -> Any:
        match ROUTINGS[method]:
            case Routing.STREAM:
                return self._home_of(arguments[0]).call(method, *arguments)
            case Routing.ITEMS:
                return self._gathered(method, *arguments)
            case Routing.ANY:
                if not (node := _least_loaded(self._ready_nodes())):
                    raise Unavailable("No worker is ready.")
                return node.call(method, *arguments)
            case Routing.ALL:
                return _merged([node.start_call(method, *arguments) for node in self._ready_nodes()])
            case Routing.HOLDER:
                return self._from_holder(method, *arguments)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            nodes = list(self._nodes.values())
        for node in nodes:
            node.is_ready = False
            node.close()
        self._pool.close()

    def _report_of(self, node: Node, wait_seconds: float) -> Report:
        try:
            report = node.take_report(wait_seconds)
        except WorkerLost as lost:
            self._lose(node, str(lost))
            self._surveyed_at = 0.0  # its streams need not wait
            if lost.culprit is not None:
                self.release(lost.culprit)
            return Report(time.monotonic(), crashed=lost.culprit)
        node.is_ready = True
        node.heard_at = time.monotonic()
        return report

    def _problem(self) -> str | None:
        if problem := self._pool.problem:
            return problem
        if not any(node.takes_streams for node in self._nodes.values()):
            return "No worker is ready."
        return f"{counted(len(self._away), 'stream')} must move to another worker." if self._away else None

    def _survey(self) -> None:
        self._surveyed_at = time.monotonic()
        offered = self._pool.names()
        for name, node in list(self._nodes.items()):
            if node.is_silent or (offered is not None and name not in offered):
                self._lose(node, "A worker has stopped answering.")
        with self._lock:
            self._offered = offered or ()
            self._start_nodes()
            for key in self._assignments.keys() - self._homes.keys():
                self.assign(self._assignments[key])
            for _ in range(MOVES_A_SURVEY):
                busiest = max(self._nodes.values(), key=lambda node: node.load(), default=None)
                idlest = _least_loaded(self._ready_nodes())
                if not busiest or not idlest or not busiest.streams:
                    break
                key, views = next(reversed(busiest.streams.items()))  # the newest, so that settled ones stay
                if idlest.load(views) + self._pool.slack >= busiest.load():
                    break
                self._evict(key)
                self._place(self._assignments[key], idlest)

    def _start_nodes(self, more_views: int = 0) -> None:
        for name in self._offered:
            has_room = self._pool.on_demand and any(node.load(more_views) <= 1 for node in self._nodes.values())
            if has_room or self._closed:
                return
            if name not in self._nodes and time.monotonic() >= self._resting_until.get(name, 0):
                try:
                    self._nodes[name] = self._pool.start(name)
                except OSError as error:
                    if not self._nodes:
                        raise
                    self._note_failed_start(name, str(error))

    def _note_failed_start(self, name: str, cause: str) -> None:
        log.error("A worker could not start: %s", cause)
        self._resting_until[name] = time.monotonic() + REST_SECONDS

    def _ready_nodes(self) -> list[Node]:
        return [node for node in list(self._nodes.values()) if node.is_ready]

    def _place(self, assignment: Assignment, node: Node) -> None:
        self._homes |= dict.fromkeys(assignment.views, node)
        node.assign(assignment)

    def _evict(self, key: int) -> None:
        if node := self._homes.get(key):
            node.release(key)
            for view in self._assignments[key].views:
                self._homes.pop(view, None)
            if self._assignments[key].source:  # a pushed stream may not be heard from again
                self._away.add(key)
            self._untold.add(key)

    def _lose(self, node: Node, cause: str) -> None:
        if self._closed:
            raise WorkerLost(cause)
        if node.is_ready:
            log.error("%s It had %s, for which another takes over.", cause, counted(len(node.streams), "stream"))
            self._resting_until[node.name] = time.monotonic() + self._pool.restart_seconds
        else:
            self._note_failed_start(node.name, cause)
        node.is_ready = False
        with self._lock:
            for key in list(node.streams):
                self._evict(key)
            del self._nodes[node.name]
        node.close()

    def _home_of(self, key: int) -> Node:
        if not (node := self._homes.get(key)):
            raise Unavailable("The stream is between workers just now.")
        return node

    def _gathered(self, method: str, items: Sequence[int | LookId], *arguments: Any) -> dict[Any, Any]:
        by_node = defaultdict(list)
        for item in items:
            if (node := self._homes.get(item.view if isinstance(item, LookId) else item)) and node.is_ready:
                by_node[node].append(item)
        return _merged([node.start_call(method, own, *arguments) for node, own in by_node.items()])

    def _from_holder(self, method: str, *arguments: Any) -> Any:
        """The last to answer is asked first, since one file is read many times over."""
        for node in sorted(self._ready_nodes(), key=lambda node: node is not self._last_holder):
            if (reply := _or_none(node.start_call(method, *arguments))) is not None:
                self._last_holder = node
                return reply
        return None


def _least_loaded(nodes: Iterable[Node]) -> Node | None:
    """Of equals the newest, so that a stream which crashed a worker returns to the one that took its place."""
    return min(reversed(list(nodes)), key=lambda node: node.load(1), default=None)


def _or_none(reply: Reply) -> Any:
    with contextlib.suppress(Unavailable):
        return reply()
    return None


def _merged(replies: list[Reply]) -> dict[Any, Any]:
    return {item: answer for reply in replies for item, answer in (_or_none(reply) or {}).items()}
