"""Streams from what people type or paste: `name=URL`, a bare URL, or an M3U list."""

import itertools
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urljoin

from streamseek.common.errors import InvalidInput, NameTaken
from streamseek.common.limits import at_most
from streamseek.common.user_files import read_text
from streamseek.config.loading import with_environment
from streamseek.config.settings import checked
from streamseek.config.specs import StreamSpec
from streamseek.ingest.address import SourceKind, parse_source, require_present
from streamseek.ingest.lists import ChannelList, ListEntry, entries_of, split_headers
from streamseek.ingest.origins import headers_for, with_login_of
from streamseek.ingest.playlists import is_hls

MOST_LISTED = 100_000
Refusals = dict[str, str]  # why each unusable line was left out

PASSED_ON = {"record", "sound", "text_from"}  # from a list on the web to its channels

log = logging.getLogger(__name__)


def specs_from_arguments(texts: Iterable[str], taken: Iterable[str] = ()) -> list[StreamSpec]:
    """A stream without a name gets its host's or file's, numbered if that is `taken`."""
    typed: dict[str, StreamSpec] = {}
    specs = []
    for text in texts:
        name, equals, url = text.partition("=")
        named = equals and not set(name) & set(":/\\?") and not os.path.exists(text)  # noqa: PTH110 (never raises)
        address, headers = split_headers(url if named else text)
        source = parse_source(with_environment(address))
        require_present(source)
        if source.kind is SourceKind.FILE and source.url.lower().endswith(".toml"):
            raise InvalidInput("That is a configuration and not a source. Give it with --config.")
        is_list = source.kind is SourceKind.FILE and source.url.lower().endswith((".m3u", ".m3u8"))
        if is_list and not is_hls(listing := read_text(Path(source.url))):
            specs += _specs_from_file(Path(source.url), listing)
            continue
        headers = {header: with_environment(value) for header, value in headers.items()}
        specs.append(_spec(ListEntry(url=source.url, title=name if named else "", headers=headers)))
        if named and typed.setdefault(specs[-1].name, specs[-1]) is not specs[-1]:
            raise NameTaken(f"Two streams are named {specs[-1].name!r}.")
    numbered = _numbering({*taken, *typed})
    return [spec if typed.get(spec.name) is spec else numbered(spec) for spec in specs]


def specs_from_list(text: str, taken: Iterable[str], most: int) -> tuple[list[StreamSpec], Refusals]:
    specs, refused = _listed(text, "The list", most, lambda entry: None)
    return [*map(_numbering(set(taken)), specs)], refused


def specs_from_web(
    channels: ChannelList, found_by: StreamSpec, taken: Iterable[str], most: int
) -> tuple[list[StreamSpec], Refusals]:
    """The channels of a list that a stream's address led to. They take over that stream's tags and settings."""
    home = parse_source(found_by.url or "").url

    def complete(entry: ListEntry) -> None:
        source = parse_source(entry.url if "://" in entry.url else urljoin(channels.url, entry.url))
        if source.kind is not SourceKind.NETWORK:
            raise InvalidInput("A list from the web can name only network addresses.")
        own = entry.headers
        entry.headers = {}
        entry.add_headers(headers_for(source.url, found_by.headers.items(), home))
        entry.add_headers(own.items())
        entry.url = with_login_of(home, source.url)
        entry.tags = [*(entry.tags or ()), *found_by.tags]

    specs, refused = _listed(channels.text, "The list of channels", most, complete)
    inherited = found_by.model_dump(include={"verify_tls"}) | found_by.model_dump(
        include=PASSED_ON, exclude_defaults=True
    )
    specs = [spec.model_copy(update=inherited) for spec in specs]
    return [*map(_numbering(set(taken)), specs)], refused


def log_refusals(title: str, refused: Refusals) -> None:
    for line, cause in refused.items():
        log.warning("%s, %s is left out: %s", title, line, cause)


def _specs_from_file(path: Path, listing: str) -> list[StreamSpec]:
    def complete(entry: ListEntry) -> None:
        if parse_source(entry.url).kind is SourceKind.FILE and "://" not in entry.url:
            beside = path.parent / entry.url.replace("\\", "/")
            require_present(parse_source(str(beside) if os.path.exists(beside) else entry.url))  # noqa: PTH110
            entry.url = str(beside)
            require_present(parse_source(entry.url))

    specs, refused = _listed(listing, path.name, MOST_LISTED, complete)
    log_refusals(path.name, refused)
    return specs


def _listed(
    text: str, title: str, most: int, complete: Callable[[ListEntry], None]
) -> tuple[list[StreamSpec], Refusals]:
    specs = []
    refused = {}
    for count, entry in enumerate(entries_of(text), 1):
        at_most(most, range(count), "streams")
        try:
            if "${" in entry.url:  # a list from elsewhere could send any variable to its own host
                raise InvalidInput("${NAME} is not replaced in a list. Put this stream in the configuration.")
            complete(entry)
            specs.append(_spec(entry))
        except InvalidInput as error:
            refused[f"line {entry.line}"] = str(error)
    if not specs:
        raise InvalidInput(
            "{}, {}: {}".format(title, *next(iter(refused.items()))) if refused else f"{title} holds no stream."
        )
    return specs, refused


def _spec(entry: ListEntry) -> StreamSpec:
    if entry.fault:
        raise InvalidInput(entry.fault)
    suggested = parse_source(entry.url).suggested_name[:90]
    fields = {"tags": entry.tags, "headers": entry.headers or None}
    return checked(StreamSpec, name=entry.title or suggested, url=entry.url, **fields)


def _numbering(used: set[str]) -> Callable[[StreamSpec], StreamSpec]:
    """Gives a function that numbers a stream whose name is in use."""
    numbers: dict[str, itertools.count[int]] = {}

    def numbered(spec: StreamSpec) -> StreamSpec:
        name = spec.name
        while name in used:
            name = f"{spec.name}-{next(numbers.setdefault(spec.name, itertools.count(2)))}"
        used.add(name)
        return spec.model_copy(update={"name": name})

    return numbered
