"""Web pages that hold a stream, such as a Twitch channel, resolved through Streamlink."""

import logging
import re
from dataclasses import replace
from importlib.util import find_spec
from urllib.parse import urlsplit

import platformdirs

from streamseek.errors import InvalidInput, MissingExtra
from streamseek.sources.address import Kind, Source, parse_source
from streamseek.sources.failures import NOT_VIDEO
from streamseek.sources.hls import ENOUGH_LINES

PAGE_HOSTS = ("twitch.tv", "youtube.com", "youtu.be")
PASSED_HEADERS = ("user-agent", "referer", "origin")


def is_known_page(source: Source) -> bool:
    return f".{urlsplit(source.url).hostname}".endswith(tuple(f".{host}" for host in PAGE_HOSTS))


def resolve_page(source: Source, timeout_seconds: float) -> Source:
    """Called for every connection, because the address that a site gives out expires."""
    if not find_spec("streamlink"):
        raise MissingExtra("A streaming site's page", "sites") if is_known_page(source) else InvalidInput(NOT_VIDEO)
    from streamlink.exceptions import NoPluginError, StreamlinkError
    from streamlink.session.session import Streamlink

    logging.getLogger("streamlink").setLevel(logging.CRITICAL)  # it logs signed addresses
    session = Streamlink({"http-timeout": timeout_seconds, "http-ssl-verify": source.verify_tls, "webbrowser": False})
    session.http.adapters.pop("file://", None)
    session.http.headers.update(source.headers)
    session.plugins.load_path(platformdirs.user_data_path("streamlink") / "plugins")
    try:
        with session.http:
            streams = session.streams(source.url)
        if not streams:
            raise InvalidInput("The page has no live stream just now.")
        found = parse_source(streams[min(streams, key=_cost)].to_url())
    except NoPluginError:
        raise InvalidInput(NOT_VIDEO) from None
    except (StreamlinkError, TypeError):
        raise InvalidInput(
            "Streamlink found no playable stream on the page. Try `streamlink URL` to see why."
        ) from None
    if found.kind is not Kind.NETWORK:
        raise InvalidInput(NOT_VIDEO)
    headers = tuple(
        (name, str(value)) for name, value in session.http.headers.items() if name.lower() in PASSED_HEADERS
    )
    return replace(found, headers=headers, verify_tls=source.verify_tls)


def _cost(quality: str) -> tuple[int, int]:
    lines = int(found[1]) if (found := re.match(r"(\d+)p", quality)) else 0
    return (0, lines) if lines >= ENOUGH_LINES else (1 if quality == "best" else 2, 0)
