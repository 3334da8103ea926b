"""Web pages that hold a stream, such as a Twitch channel, resolved through Streamlink."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from http.cookiejar import CookieJar
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from streamseek.common.errors import InvalidInput, MissingExtra
from streamseek.ingest.address import Source, SourceKind, parse_source
from streamseek.ingest.failures import NOT_VIDEO
from streamseek.ingest.hls import Adverts
from streamseek.ingest.origins import Headers, headers_for, may_have_secrets, public_headers
from streamseek.ingest.playlists import ENOUGH_LINES, Playlist

PAGE_HOSTS = ("twitch.tv", "youtube.com", "youtu.be")
TRANSPORT_HEADERS = ("accept-encoding", "connection", "content-length", "host")


@dataclass(frozen=True)
class Site:
    """A source on the web, with what its site's plugin says about fetching it."""

    source: Source
    is_hls: bool = False
    headers: Headers = ()  # for every request
    cookies: CookieJar | None = None
    adverts: Adverts | None = None


def is_known_page(source: Source) -> bool:
    return f".{urlsplit(source.url).hostname}".endswith(tuple(f".{host}" for host in PAGE_HOSTS))


def resolve_page(source: Source, timeout_seconds: float) -> Site:
    """Called for every connection, because the address that a site gives out expires."""
    if not find_spec("streamlink"):
        raise MissingExtra("A streaming site's page", "sites") if is_known_page(source) else InvalidInput(NOT_VIDEO)
    from streamlink.exceptions import NoPluginError, StreamlinkError

    session = _session(source, timeout_seconds)
    try:
        with session.http:
            streams = session.streams(source.url)
        if not streams:
            raise InvalidInput("The page has no live stream just now.")
        chosen = streams[min(streams, key=_cost)]
        return _site(source, getattr(chosen, "substreams", [chosen])[0])  # the video, where the sound is separate
    except NoPluginError:
        raise InvalidInput(NOT_VIDEO) from None
    except StreamlinkError, TypeError:
        raise InvalidInput(
            "Streamlink found no playable stream on the page. Try `streamlink URL` to see why."
        ) from None


def _session(source: Source, timeout_seconds: float) -> Any:
    from streamlink.session.session import Streamlink

    logging.getLogger("streamlink").setLevel(logging.CRITICAL)  # it logs signed addresses
    session = Streamlink({"http-timeout": timeout_seconds, "http-ssl-verify": source.verify_tls, "webbrowser": False})
    session.http.adapters.pop("file://", None)
    session.http.headers.update(public_headers(source.headers))
    session.plugins.load_path(platformdirs.user_data_path("streamlink") / "plugins")
    secrets = set(source.headers) - set(public_headers(source.headers))
    send = session.http.send

    def send_with_secrets(request: Any, **options: Any) -> Any:
        """Every request passes here, each step of a redirect too."""
        for name, value in secrets:
            if may_have_secrets(request.url, source.url):
                request.headers[name] = value
            elif request.headers.get(name) == value:
                del request.headers[name]
        return send(request, **options)

    session.http.send = send_with_secrets  # type: ignore[method-assign]
    return session


def _site(page: Source, stream: Any) -> Site:
    from streamlink.stream.hls.hls import HLSStream

    found = parse_source(stream.to_url())
    if found.kind is not SourceKind.NETWORK or not found.url.startswith("http"):
        raise InvalidInput(NOT_VIDEO)
    http = stream.session.http
    arguments = getattr(stream, "args", {"url": found.url})
    own = _without_transport(http.prepare_new_request(**arguments).headers)
    given = {name: value for name, value in headers_for(found.url, page.headers, page.url) if name not in own}
    found = replace(
        found, verify_tls=page.verify_tls, hardware_decoder=page.hardware_decoder, with_sound=page.with_sound
    )
    if not isinstance(stream, HLSStream):
        return Site(replace(found, headers=tuple((own | given).items())))
    http.cookies.update(arguments.get("cookies") or {})
    # Cookies from the jar go by their own domains.
    if not any(name.lower() == "cookie" for name in (*http.headers, *(arguments.get("headers") or ()))):
        own.pop("Cookie", None)
    return Site(replace(found, headers=tuple(given.items())), True, tuple(own.items()), http.cookies, _adverts(stream))


def _without_transport(headers: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in headers.items() if name.lower() not in TRANSPORT_HEADERS}


def _adverts(stream: Any) -> Adverts | None:
    """The plugin's own parser and filter say which segments its reader would leave out."""
    from streamlink.stream.hls.hls import HLSStreamWriter
    from streamlink.stream.hls.m3u8 import parse_m3u8

    if stream.__reader__.__writer__.should_filter_segment is HLSStreamWriter.should_filter_segment:
        return None
    writer = stream.__reader__(stream).writer  # never started

    def adverts(playlist: Playlist) -> set[int]:
        segments = parse_m3u8(playlist.text, playlist.url, stream.__parser__).segments
        return {segment.num for segment in segments if writer.should_filter_segment(segment)}

    return adverts


def _cost(quality: str) -> tuple[int, int]:
    lines = int(found[1]) if (found := re.match(r"(\d+)p", quality)) else 0
    return (0, lines) if lines >= ENOUGH_LINES else (1 if quality == "best" else 2, 0)
