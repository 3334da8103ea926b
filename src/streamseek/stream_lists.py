"""Streams from what people type or paste: `name=URL`, a bare URL, or an M3U list."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from streamseek.configuration import with_environment
from streamseek.errors import InvalidInput, NameTaken
from streamseek.limits import at_most
from streamseek.settings import checked
from streamseek.sources.address import Kind, parse_source, require_present
from streamseek.sources.lists import entries_of, is_hls
from streamseek.specs import StreamSpec
from streamseek.user_files import read_text

Entry = dict[str, Any]
MOST_LISTED = 100_000


def specs_from_arguments(texts: Iterable[str], taken: Iterable[str] = ()) -> list[StreamSpec]:
    """A stream without a name gets its host's or file's, numbered if that is `taken`."""
    typed, entries = set(), []
    for text in texts:
        name, equals, url = text.partition("=")
        named = equals and not set(name) & set(":/\\?") and not os.path.exists(text)  # noqa: PTH110 (never raises)
        source = parse_source(with_environment(url if named else text))
        require_present(source)
        if source.kind is Kind.FILE and source.url.lower().endswith(".toml"):
            raise InvalidInput("That is a configuration and not a source. Give it with --config.")
        if source.kind is Kind.FILE and source.url.lower().endswith((".m3u", ".m3u8")):
            path = Path(source.url)
            if not is_hls(listing := read_text(path)):
                entries += _listed(listing, path.name, path.parent)
                continue
        if named and name in typed:
            raise NameTaken(f"Two streams are named {name!r}.")
        typed |= {name} if named else set()
        entries.append({"name": name, "url": source.url, "exact": True} if named else {"url": source.url})
    return _named(entries, {*taken, *typed})


def specs_from_list(text: str, taken: Iterable[str], most: int) -> list[StreamSpec]:
    return _named(_listed(text, "The list", None, most), set(taken))


def _listed(text: str, title: str, folder: Path | None, most: int = MOST_LISTED) -> list[Entry]:
    entries = []
    for line, entry in entries_of(text):
        try:
            if folder and parse_source(entry["url"]).kind is Kind.FILE and "://" not in entry["url"]:
                entry["url"] = str(folder / entry["url"].replace("\\", "/"))
                require_present(parse_source(entry["url"]))
            parse_source(entry["url"])
        except InvalidInput as error:
            raise InvalidInput(f"{title}, line {line}: {error}") from None
        entries.append(entry)
        at_most(most, entries, "streams")
    if not entries:
        raise InvalidInput(f"{title} holds no stream.")
    return entries


def _named(entries: list[Entry], used: set[str]) -> list[StreamSpec]:
    numbers: dict[str, itertools.count[int]] = {}
    for entry in entries:
        if not entry.pop("exact", False):
            name = stem = entry.get("name") or parse_source(entry["url"]).suggested_name[:90]
            while name in used:
                name = f"{stem}-{next(numbers.setdefault(stem, itertools.count(2)))}"
            entry["name"] = name
            used.add(name)
    return [checked(StreamSpec, **entry) for entry in entries]
