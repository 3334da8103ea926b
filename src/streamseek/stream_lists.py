"""Streams from what people type or paste: `name=URL`, a bare URL, or an M3U list."""

import itertools
import logging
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

log = logging.getLogger(__name__)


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
                listed, refused = _listed(listing, path.name, path.parent)
                entries += listed
                for line, cause in refused.items():
                    log.warning("%s, %s is left out: %s", path.name, line, cause)
                continue
        if named and name in typed:
            raise NameTaken(f"Two streams are named {name!r}.")
        typed |= {name} if named else set()
        entries.append({"name": name, "url": source.url, "exact": True} if named else {"url": source.url})
    return _named(entries, {*taken, *typed})


def specs_from_list(text: str, taken: Iterable[str], most: int) -> tuple[list[StreamSpec], dict[str, str]]:
    """Also why each unusable line was left out."""
    entries, refused = _listed(text, "The list", None, most)
    return _named(entries, set(taken)), refused


def _listed(text: str, title: str, folder: Path | None, most: int = MOST_LISTED) -> tuple[list[Entry], dict[str, str]]:
    entries, refused = [], {}
    for count, (line, entry) in enumerate(entries_of(text), 1):
        at_most(most, range(count), "streams")
        try:
            if "${" in entry["url"]:  # a list from elsewhere could send any variable to its own host
                raise InvalidInput("${NAME} is not replaced in a list. Put this stream in the configuration.")
            if folder and parse_source(entry["url"]).kind is Kind.FILE and "://" not in entry["url"]:
                entry["url"] = str(folder / entry["url"].replace("\\", "/"))
                require_present(parse_source(entry["url"]))
            parse_source(entry["url"])
            entries.append(entry)
        except InvalidInput as error:
            refused[f"line {line}"] = str(error)
    if not entries:
        raise InvalidInput(
            "{}, {}: {}".format(title, *next(iter(refused.items()))) if refused else f"{title} holds no stream."
        )
    return entries, refused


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
