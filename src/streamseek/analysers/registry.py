"""The analysers that every worker has."""

import pkgutil
from collections.abc import Iterable

from streamseek.analysers.base import Analyser
from streamseek.analysers.text.base import TextAnalyser

ANALYSERS = [
    "streamseek.analysers.picture:PictureAnalyser",
    "streamseek.analysers.text.captions:CaptionAnalyser",
    "streamseek.analysers.text.speech:SpeechAnalyser",
    "streamseek.analysers.text.screen:ScreenAnalyser",
]


def analyser_kinds() -> dict[str, type[Analyser]]:
    """Those that take every look."""
    return {kind.name: kind for kind in map(pkgutil.resolve_name, ANALYSERS) if issubclass(kind, Analyser)}


def text_analyser_kinds() -> dict[str, type[TextAnalyser]]:
    """Those that a stream chooses with `text_from`."""
    return {kind.name: kind for kind in map(pkgutil.resolve_name, ANALYSERS) if issubclass(kind, TextAnalyser)}


def require_text_sources(names: Iterable[str]) -> None:
    """Raises for one whose extra is missing."""
    for name in names:
        text_analyser_kinds()[name].require_installed()
