"""Names for sources given as `name=URL` or as a bare URL."""

import itertools
import os
from collections.abc import Iterable

from streamseek.errors import NameTaken
from streamseek.sources.address import Source, parse_source, require_present


def name_sources(texts: Iterable[str], taken: Iterable[str] = ()) -> list[tuple[str, Source]]:
    """A source without a name gets its host's or file's, numbered if that is `taken`."""
    given = [_split(text) for text in texts]
    names = [name for name, _ in given if name is not None]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise NameTaken(f"Two streams are named {repeated[0]!r}.")
    used, named = {*taken, *names}, []
    for name, source in given:
        require_present(source)
        if name is None:
            stem = source.suggested_name[:90]
            numbered = (f"{stem}-{number}" for number in itertools.count(2))
            name = next(choice for choice in itertools.chain([stem], numbered) if choice not in used)
            used.add(name)
        named.append((name, source))
    return named


def _split(text: str) -> tuple[str | None, Source]:
    name, equals, rest = text.partition("=")
    if equals and not set(name) & set(":/\\?") and not os.path.exists(text):  # noqa: PTH110 (never raises)
        return name, parse_source(rest)
    return None, parse_source(text)
