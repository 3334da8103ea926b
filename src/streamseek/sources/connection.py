"""Opening a source with the right FFmpeg options for its kind."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from streamseek.sources.address import Kind, Source
from streamseek.sources.playlists import choose_rendition

OPEN_SECONDS = 20.0
SILENCE_SECONDS = 4.0
DASH_SILENCE_SECONDS = 20.0
# Without `file`, a playlist or redirect from the network cannot lead to this machine's disk.
NETWORK_PROTOCOLS = "http,https,httpproxy,tcp,tls,udp,rtp,rtmp,rtmps,crypto"


@dataclass(frozen=True)
class Connection:
    container: InputContainer
    finite: bool = False  # a recording, which has an end
    segmented: bool = False  # arrives seconds at a time
    silence_seconds: float = SILENCE_SECONDS  # a longer gap between packets means that it has stopped


def connect(source: Source, timeout_seconds: float = SILENCE_SECONDS) -> Connection:
    if source.kind is Kind.FILE:
        return Connection(av.open(f"file:{source.url}", metadata_errors="replace"), finite=True)
    if source.kind is Kind.DEVICE:
        device_format, _, device = source.url.partition(":")
        return Connection(av.open(device, "r", device_format))
    if urlsplit(source.url).path.lower().endswith(".m3u8"):
        return _connect_hls(source, timeout_seconds)
    container = _open(source.url, timeout_seconds)
    if container.format.name == "hls":
        container.close()
        return _connect_hls(source, timeout_seconds)
    if container.format.name == "dash":
        return Connection(container, bool(container.duration), True, DASH_SILENCE_SECONDS)
    # Some cameras announce an endless reply with a length of 2 GB or more.
    finite = source.url.startswith("http") and (bool(container.duration) or 0 < (container.size or 0) < 2**31 - 1)
    return Connection(container, finite)


def _connect_hls(source: Source, timeout_seconds: float) -> Connection:
    rendition = choose_rendition(source.url, timeout_seconds)
    silence = max(2 * rendition.segment_seconds, 2)
    options = {"extension_picky": "0"} | ({} if rendition.finished else {"live_start_index": "-1"})
    # FFmpeg reloads a playlist that has stopped growing for ever, so here PyAV keeps the time.
    container = _open(rendition.url, timeout_seconds, options, read_seconds=silence)
    return Connection(container, rendition.finished, True, silence)


def _open(
    url: str, timeout_seconds: float, extra: dict[str, str] | None = None, read_seconds: float | None = None
) -> InputContainer:
    # FFmpeg's own timeouts, because PyAV's takes the GIL on every network read.
    microseconds = str(int(timeout_seconds * 1e6))
    options = {
        "protocol_whitelist": NETWORK_PROTOCOLS,
        "rw_timeout": microseconds,
        "analyzeduration": "500000",
        "fpsprobesize": "0",
        **(extra or {}),
    }
    if url.startswith("rtsp"):
        options |= {"rtsp_flags": "prefer_tcp", "timeout": microseconds, "allowed_media_types": "video"}
    elif url.startswith("udp"):
        options |= {"timeout": microseconds, "overrun_nonfatal": "1", "buffer_size": "4000000"}
    return av.open(url, "r", options=options, metadata_errors="replace", timeout=(OPEN_SECONDS, read_seconds))
