"""The worker's interface as calls to a worker that runs somewhere else."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from streamseek.worker.interface import Worker


class RemoteWorker(ABC):
    """Each method of `Worker` that a subclass does not have goes to `call`."""

    @abstractmethod
    def call(self, method: str, *arguments: Any) -> Any:
        """Run a method of the far worker, or raise `Unavailable`."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in vars(Worker):
            raise AttributeError(name)
        return functools.partial(self.call, name)
