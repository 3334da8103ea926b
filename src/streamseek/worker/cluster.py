"""One worker for the engine that is really one Ray actor on each node.

Ray starts the actors, carries the calls and tells which nodes are alive. This only decides which
actor has which stream.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from streamseek.analysers.observation import LookId
from streamseek.common.errors import Unavailable
from streamseek.ingest.health import StreamHealth, StreamState
from streamseek.models.space import Space
from streamseek.worker.actor import Head, Node, connect, wait_for_any
from streamseek.worker.interface import ROUTINGS, Assignment, Report, Routing, WorkerLost
from streamseek.worker.remote import RemoteWorker

SURVEY_SECONDS = 1.0  # how soon a node that joins or dies is noticed
MOVES_A_SURVEY = 8  # a moved stream is away for a moment, so only a few move at once
MOVING = StreamHealth(StreamState.RECONNECTING, "It is moving to another node.")

log = logging.getLogger(__name__)


class ClusterWorker(RemoteWorker):
    def __init__(self, space: Space, address: str) -> None:
        connect(address)
        self._space = space
        self._head = Head()
        self._lock = threading.RLock()
        self._nodes: dict[str, Node] = {}
        self._assignments: dict[int, Assignment] = {}
        self._homes: dict[int, Node] = {}  # by view
        self._away: set[int] = set()  # streams taken from a node that have not been heard from since
        self._untold: set[int] = set()  # and those of them that the engine has yet to hear about
        self._surveyed_at = 0.0
        self._last_holder: Node | None = None

    def assign(self, assignment: Assignment) -> None:
        with self._lock:
            self._assignments[assignment.key] = assignment
            if node := self._homes.get(assignment.key) or self._least_loaded():
                self._place(assignment, node)

    def release(self, key: int) -> None:
        with self._lock:
            if key in self._assignments:
                self._evict(key)
                del self._assignments[key]
            self._away.discard(key)

    def report(self, wait_seconds: float) -> Report:
        if time.monotonic() - self._surveyed_at > SURVEY_SECONDS:
            self._survey()
        node = wait_for_any(list(self._nodes.values()), wait_seconds)
        report = Report(time.monotonic())
        try:
            report = node.take_report(wait_seconds) if node else report
        except WorkerLost as lost:
            assert node
            self._lose(node)
            if lost.culprit is not None:
                self.release(lost.culprit)
                report = replace(report, crashed=lost.culprit)
        with self._lock:
            health = {key: own for key, own in report.health.items() if self._homes.get(key) is node}
            self._away -= {key for key, own in health.items() if own.state is not StreamState.CONNECTING}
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
                if not (node := self._least_loaded()):
                    raise Unavailable("No node is ready.")
                return node.call(method, *arguments)
            case Routing.ALL:
                return _merged([(node, node.start_call(method, *arguments)) for node in self._ready_nodes()])
            case Routing.HOLDER:
                return self._from_holder(method, *arguments)

    def close(self) -> None:
        for node in list(self._nodes.values()):
            node.is_ready = False
            node.close()
        self._head.leave()

    def _problem(self) -> str | None:
        if self._head.is_silent:
            return "The cluster's head does not answer."
        if not self._least_loaded():
            return "No node is ready."
        return f"{len(self._away)} streams are moving between nodes." if self._away else None

    def _survey(self) -> None:
        self._surveyed_at = time.monotonic()
        alive = self._head.live_nodes()
        for name, node in list(self._nodes.items()):
            if node.is_silent or (alive is not None and name not in alive):
                self._lose(node)
        with self._lock:
            for name, (address, cores) in (alive or {}).items():
                if name not in self._nodes:
                    self._nodes[name] = Node(self._space, name, address, cores)
            for key in self._assignments.keys() - self._homes.keys():
                self.assign(self._assignments[key])
            for _ in range(MOVES_A_SURVEY):
                busiest = max(self._nodes.values(), key=lambda node: node.load(), default=None)
                idlest = self._least_loaded()
                if not busiest or not idlest or not busiest.streams:
                    break
                key, views = next(iter(busiest.streams.items()))
                if idlest.load(views) >= busiest.load():
                    break
                self._evict(key)
                self._place(self._assignments[key], idlest)

    def _ready_nodes(self) -> list[Node]:
        return [node for node in list(self._nodes.values()) if node.is_ready]

    def _least_loaded(self) -> Node | None:
        return min(self._ready_nodes(), key=lambda node: node.load(1), default=None)

    def _place(self, assignment: Assignment, node: Node) -> None:
        self._homes |= dict.fromkeys(assignment.views, node)
        node.assign(assignment)

    def _evict(self, key: int) -> None:
        if node := self._homes.get(key):
            node.release(key)
            for view in self._assignments[key].views:
                self._homes.pop(view, None)
            self._away.add(key)
            self._untold.add(key)

    def _lose(self, node: Node) -> None:
        if node.is_ready:
            log.error("A node was lost. Its %d streams move to the others.", len(node.streams))
        with self._lock:
            for key in list(node.streams):
                self._evict(key)
            del self._nodes[node.name]
        node.close()

    def _home_of(self, key: int) -> Node:
        if not (node := self._homes.get(key)):
            raise Unavailable("The stream is between nodes just now.")
        return node

    def _gathered(self, method: str, items: Sequence[int | LookId], *arguments: Any) -> dict[Any, Any]:
        by_node = defaultdict(list)
        for item in items:
            if node := self._homes.get(item.view if isinstance(item, LookId) else item):
                by_node[node].append(item)
        return _merged([(node, node.start_call(method, own, *arguments)) for node, own in by_node.items()])

    def _from_holder(self, method: str, *arguments: Any) -> Any:
        """The last to answer is asked first, since one file is read many times over."""
        for node in sorted(self._ready_nodes(), key=lambda node: node is not self._last_holder):
            if (reply := node.result_or(node.start_call(method, *arguments), None)) is not None:
                self._last_holder = node
                return reply
        return None


def _merged(calls: list[tuple[Node, Any]]) -> dict[Any, Any]:
    return {item: reply for node, call in calls for item, reply in (node.result_or(call, None) or {}).items()}
