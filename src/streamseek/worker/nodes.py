"""What a cluster needs of its nodes. They are Ray actors in `actor.py`, and child processes in `local_nodes.py`."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from streamseek.worker.interface import Assignment, Report

Reply = Callable[[], Any]  # waits for a call's result, or raises `Unavailable`


class Node(ABC):
    """The engine's end of one worker among several."""

    def __init__(self, name: str, title: str, cores: float) -> None:
        self.name = name
        self.title = title  # in the status
        self.is_ready = False
        self.heard_at = time.monotonic()
        self.streams: dict[int, int] = {}  # the number of views of each
        self._cores = cores
        self._views = 0

    @property
    def takes_streams(self) -> bool:
        return self.is_ready

    def load(self, more_views: int = 0) -> float:
        return (self._views + more_views) / self._cores

    def assign(self, assignment: Assignment) -> None:
        self._views += len(assignment.views) - self.streams.get(assignment.key, 0)
        self.streams[assignment.key] = len(assignment.views)
        self._change("assign", assignment)

    def release(self, key: int) -> None:
        self._views -= self.streams.pop(key)
        self._change("release", key)

    def call(self, method: str, *arguments: Any) -> Any:
        return self.start_call(method, *arguments)()

    @property
    @abstractmethod
    def is_silent(self) -> bool: ...

    @abstractmethod
    def take_report(self, wait_seconds: float) -> Report:
        """The one that has arrived, or `WorkerLost`. The next may wait that long for news."""

    @abstractmethod
    def start_call(self, method: str, *arguments: Any) -> Reply: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _change(self, method: str, argument: Any) -> None:
        """In order, and not waited for: if the node is gone, its next report says so."""


class NodePool[Kind: Node](Protocol):
    """Where nodes of one kind come from."""

    on_demand: bool  # a node is started only once the others have a view for each core
    slack: float  # in views a core: a smaller difference between two nodes moves no stream
    restart_seconds: float  # before a node that was lost is started again

    @property
    def problem(self) -> str | None: ...

    def names(self) -> Sequence[str] | None:
        """Of the nodes that can be had. None while that is not known."""

    def start(self, name: str) -> Kind:
        """Returns before the node is ready."""

    def confirm_start(self) -> None:
        """Raise if the engine should not start with the nodes so far."""

    def wait_for_any(self, nodes: Sequence[Kind], seconds: float) -> Kind | None:
        """The first of these that has a report to take."""

    def close(self) -> None: ...
