"""Joins the features, and starts and stops them."""

from streamseek.engine.engine import Engine

__all__ = ["Engine"]
