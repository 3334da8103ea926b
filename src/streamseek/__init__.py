"""Search live video streams by what they show right now."""

import importlib
from typing import TYPE_CHECKING, Any

from streamseek.errors import InvalidInput, NameTaken, NotAllowed, NotFound, StreamseekError, Unavailable

if TYPE_CHECKING:
    from streamseek.engine import Engine
    from streamseek.evaluation.evaluate import evaluate
    from streamseek.queries.query import Query
    from streamseek.recordings.search import classify, scan
    from streamseek.settings import Settings
    from streamseek.training.train import train

__all__ = [
    "Engine",
    "InvalidInput",
    "NameTaken",
    "NotAllowed",
    "NotFound",
    "Query",
    "Settings",
    "StreamseekError",
    "Unavailable",
    "classify",
    "evaluate",
    "scan",
    "train",
]

# Loaded on first use, so that the command line starts without NumPy, FFmpeg or ONNX Runtime.
_HOMES = {
    "Engine": "engine",
    "Query": "queries.query",
    "Settings": "settings",
    "classify": "recordings.search",
    "evaluate": "evaluation.evaluate",
    "scan": "recordings.search",
    "train": "training.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'streamseek' has no attribute {name!r}")
    return getattr(importlib.import_module(f"streamseek.{_HOMES[name]}"), name)
