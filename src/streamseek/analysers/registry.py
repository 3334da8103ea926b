"""The analysers that every worker runs."""

import pkgutil

from streamseek.analysers.base import Analyser

ANALYSERS = [
    "streamseek.analysers.picture:PictureAnalyser",
]


def analyser_kinds() -> dict[str, type[Analyser]]:
    return {kind.name: kind for kind in map(pkgutil.resolve_name, ANALYSERS)}
