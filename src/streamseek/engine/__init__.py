"""The live engine: owns the threads, and joins workers to retrieval."""

from streamseek.engine.engine import Engine

__all__ = ["Engine"]
