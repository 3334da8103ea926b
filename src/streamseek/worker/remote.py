"""The worker interface as calls to a worker that runs somewhere else."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from streamseek.sources.remux import Segment
from streamseek.worker.interface import Assignment, LookId, Report


class RemoteWorker(ABC):
    @abstractmethod
    def _call(self, method: str, *arguments: Any) -> Any:
        """Run a method of the far `LocalWorker`, or raise `WorkerLost`."""

    @abstractmethod
    def close(self) -> None: ...

    def assign(self, assignment: Assignment) -> None:
        self._call("assign", assignment)

    def release(self, key: int) -> None:
        self._call("release", key)

    def push(self, key: int, picture: np.ndarray) -> None:
        self._call("push", key, picture)

    def report(self, wait_seconds: float) -> Report:
        return self._call("report", wait_seconds)

    def pictures(self, keys: Sequence[int], longest_side: int) -> dict[int, bytes]:
        return self._call("pictures", keys, longest_side)

    def look_pictures(self, looks: Sequence[LookId], longest_side: int) -> dict[LookId, bytes]:
        return self._call("look_pictures", looks, longest_side)

    def segments(self, key: int, start_age_seconds: float, end_age_seconds: float) -> list[Segment]:
        return self._call("segments", key, start_age_seconds, end_age_seconds)

    def video(self, key: int, viewer: str) -> bytes | None:
        return self._call("video", key, viewer)

    def encode(self, picture: np.ndarray) -> np.ndarray:
        return self._call("encode", picture)
