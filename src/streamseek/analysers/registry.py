"""The analysers that every worker runs."""

import pkgutil

from streamseek.analysers.base import Analyser
from streamseek.models.space import Space

# By name, so that what they need is imported in the worker alone.
ANALYSERS = [
    "streamseek.analysers.picture:PictureAnalyser",
]


def load_analysers(space: Space) -> dict[str, Analyser]:
    kinds = [pkgutil.resolve_name(path) for path in ANALYSERS]
    return {kind.name: kind(space) for kind in kinds}
