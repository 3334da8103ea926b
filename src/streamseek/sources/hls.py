"""HLS playlists: which rendition to read, and how long its segments are.

Left to itself FFmpeg downloads every rendition, and it does not tell the segment length.
"""

from dataclasses import dataclass, field
from urllib.parse import urljoin

import httpx
import m3u8

from streamseek.errors import InvalidInput
from streamseek.sources.failures import NOT_VIDEO, describe_status

ENOUGH_LINES = 360
MAX_PLAYLIST_BYTES = 8_000_000


@dataclass(frozen=True)
class Rendition:
    url: str = field(repr=False)
    segment_seconds: float
    finished: bool


def choose_rendition(url: str, timeout_seconds: float) -> Rendition:
    """The smallest rendition that is still larger than the model's picture."""
    with httpx.Client(timeout=timeout_seconds, follow_redirects=True) as client:
        url, playlist = _fetch(client, url)
        if playlist.is_variant and playlist.playlists:
            url, playlist = _fetch(client, urljoin(url, min(playlist.playlists, key=_cost).uri))
    return Rendition(url, float(playlist.target_duration or 6), playlist.is_endlist)


def _cost(variant: m3u8.Playlist) -> tuple[int, int]:
    lines, bandwidth = min(variant.stream_info.resolution or (0, 0)), variant.stream_info.bandwidth or 0
    # Without a resolution it may be sound alone, which has the lowest bandwidth.
    return (0, bandwidth) if lines >= ENOUGH_LINES else (1 if lines else 2, -bandwidth)


def _fetch(client: httpx.Client, url: str) -> tuple[str, m3u8.M3U8]:
    body = bytearray()
    with client.stream("GET", url) as reply:
        if reply.is_error:
            raise InvalidInput(describe_status(reply.status_code))
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) > MAX_PLAYLIST_BYTES:
                raise InvalidInput("The playlist is larger than 8 MB.")
    text = body.decode("utf-8-sig", "replace")
    if not text.startswith("#EXTM3U"):
        raise InvalidInput(NOT_VIDEO)
    return str(reply.url), m3u8.loads(text)
