"""M3U lists of streams, as IPTV services and VLC write them."""

import re
from collections.abc import Iterator
from typing import Any

from streamseek.errors import InvalidInput
from streamseek.limits import MAX_NAME_LENGTH

HEADERS = {"http-user-agent": "User-Agent", "http-referrer": "Referer"}


def is_hls(text: str) -> bool:
    return "#EXT-X-TARGETDURATION" in text or "#EXT-X-STREAM-INF" in text


def entries_of(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each entry's line, and its `url` with any `name`, `tags` and `headers`."""
    if is_hls(text):
        raise InvalidInput("This is one HLS stream and not a list of streams. Add it by its address.")
    entry: dict[str, Any] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        directive, _, value = line.partition(":")
        if directive.upper() == "#EXTINF":
            group = re.search(r'group-title="([^"]*)"', value, re.IGNORECASE)
            title = re.sub(r'="[^"]*"', "", value).partition(",")[2]
            entry["name"] = " ".join(title.split())[: MAX_NAME_LENGTH - 10] or None
            entry["tags"] = [tag for tag in map(str.strip, group[1].split(";")) if tag] if group else []
        elif directive.upper() == "#EXTGRP" and value.strip():
            entry["tags"] = [value.strip()]
        elif directive.upper() == "#EXTVLCOPT" and (option := value.partition("="))[0].lower() in HEADERS:
            entry.setdefault("headers", {})[HEADERS[option[0].lower()]] = option[2]
        elif line and not line.startswith("#"):
            yield number, entry | {"url": line}
            entry = {}
