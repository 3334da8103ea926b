"""M3U lists of streams, as IPTV services, VLC and Kodi write them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from streamseek.common.errors import InvalidInput
from streamseek.common.limits import MAX_HEADERS, MAX_NAME_LENGTH
from streamseek.common.masking import masked_text
from streamseek.ingest.playlists import is_hls

OPTION_HEADERS = {
    "user-agent": "User-Agent",
    "referrer": "Referer",
    "referer": "Referer",
    "origin": "Origin",
    "cookie": "Cookie",
}
KODI_HEADERS = re.compile(r"inputstream\.\w+\.(stream|manifest|common)_headers", re.IGNORECASE)
ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]+)="([^"]*)"')


@dataclass(frozen=True)
class ChannelList:
    """One that was found at a stream's address."""

    url: str = field(repr=False)
    text: str = field(repr=False)


class IsChannelList(InvalidInput):
    def __init__(self, channels: ChannelList) -> None:
        super().__init__("This is an M3U list of channels, and not one stream.")
        self.channels = channels


@dataclass
class ListEntry:
    line: int = 0
    url: str = ""
    title: str = ""
    tags: list[str] | None = None
    headers: dict[str, str] = field(default_factory=dict)
    fault: str | None = None

    def add_headers(self, pairs: Iterable[tuple[str, object]]) -> None:
        for name, value in pairs:
            if len(self.headers) > MAX_HEADERS:  # which is refused anyway
                return
            name = OPTION_HEADERS.get(name.lower(), name)
            self.headers = {old: own for old, own in self.headers.items() if old.lower() != name.lower()}
            self.headers[name] = str(value).strip()


def entries_of(text: str) -> Iterator[ListEntry]:
    if is_hls(text):
        raise InvalidInput("This is one HLS stream and not a list of streams. Add it by its address.")
    entry = ListEntry()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith("#"):
            directive, _, value = line.partition(":")
            _apply(entry, directive.upper(), value.strip())
        elif line:
            entry.line = number
            (entry.url, headers) = split_headers(line)
            entry.add_headers(headers.items())
            yield entry
            entry = ListEntry()


def split_headers(address: str) -> tuple[str, dict[str, str]]:
    """Kodi's notation, which most players follow: http://host/path|User-Agent=Player&Referer=…"""
    found = re.fullmatch(r"(\w+://[^/]*/.*?)(?:\||%7[cC](?=(?i:user-agent|referer)=))(!?[\w-]+=.*)?", address)
    return (found[1], dict(_encoded_pairs(found[2] or ""))) if found else (address, {})


def _apply(entry: ListEntry, directive: str, value: str) -> None:
    name, _, setting = value.partition("=")
    if directive == "#EXTINF":
        attributes = {name.lower(): own for name, own in ATTRIBUTE.findall(value)}
        title = " ".join(ATTRIBUTE.sub("", value).partition(",")[2].split())
        entry.title = masked_text(title)[: MAX_NAME_LENGTH - 10]  # leaves room for a number
        entry.tags = [*filter(None, map(str.strip, attributes.get("group-title", "").split(";")))] or entry.tags or []
        entry.add_headers(pair for each in attributes.items() for pair in _option_header(*each))
    elif directive == "#EXTGRP" and value:
        entry.tags = [value]
    elif directive == "#EXTVLCOPT" and name.lower() == "http-header":
        entry.add_headers(re.findall(r"^([\w-]+)\s*[:=](.*)", setting))
    elif directive == "#EXTVLCOPT":
        entry.add_headers(_option_header(name.lower().lstrip("-:"), setting.strip('"')))
    elif directive == "#KODIPROP" and KODI_HEADERS.fullmatch(name):
        entry.add_headers(_encoded_pairs(setting))
    elif directive == "#EXTHTTP":
        try:
            entry.add_headers(json.loads(value).items())
        except ValueError, AttributeError, RecursionError:
            entry.fault = "Its #EXTHTTP line is not a JSON object of headers."


def _option_header(option: str, value: str) -> list[tuple[str, str]]:
    name = OPTION_HEADERS.get(option.removeprefix("http-"))
    return [(name, value)] if name and value else []


def _encoded_pairs(text: str) -> Iterator[tuple[str, str]]:
    """A value that was not encoded may itself hold an &, so a new pair starts only at a name."""
    for pair in filter(None, re.split(r"[&|](?=!?[\w-]+=)", text)):
        name, _, value = pair.partition("=")
        yield name.lstrip("!"), unquote(value).strip('"')
