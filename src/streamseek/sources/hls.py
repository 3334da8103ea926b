"""HLS, with every download made here and handed to FFmpeg.

Left to itself FFmpeg fetches every rendition, does not tell the segment length, and verifies the
certificate of the first playlist only.
"""

import io
import time
from urllib.parse import urljoin

import httpx
import m3u8
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from streamseek.errors import InvalidInput
from streamseek.sources.address import Source
from streamseek.sources.failures import NOT_VIDEO, describe_status

ENOUGH_LINES = 360
MAX_PLAYLIST_BYTES, MAX_SEGMENT_BYTES = 8_000_000, 100_000_000
LONGEST_DOWNLOAD_SECONDS = 60.0


class Hls:
    """Chooses the smallest rendition that is still larger than the model's picture."""

    def __init__(self, source: Source, timeout_seconds: float) -> None:
        self._client = httpx.Client(
            headers=list(source.headers), verify=source.verify_tls, timeout=timeout_seconds, follow_redirects=True
        )
        try:
            playlist = self._load(source.url)
            if playlist.is_variant and playlist.playlists:
                playlist = self._load(urljoin(self.url, min(playlist.playlists, key=_cost).uri))
        except BaseException:
            self.close()
            raise
        self.segment_seconds, self.finished = float(playlist.target_duration or 6), bool(playlist.is_endlist)

    def open(self, url: str, flags: int, options: dict[str, str]) -> io.BytesIO:
        """PyAV's `io_open`. FFmpeg asks for an encrypted segment as `crypto+URL`, with its key among the options."""
        span = (
            {"Range": f"bytes={options['offset']}-{int(options['end_offset']) - 1}"} if "end_offset" in options else {}
        )
        _, body = self._download(url.removeprefix("crypto+"), MAX_SEGMENT_BYTES, span)
        if url.startswith("crypto+"):
            key, iv = (bytes.fromhex(options[name]) for name in ("key", "iv"))
            padded = Cipher(algorithms.AES(key), modes.CBC(iv)).decryptor().update(body)
            body = padded[: -padded[-1]]
        return io.BytesIO(body)

    def close(self) -> None:
        self._client.close()

    def _load(self, url: str) -> m3u8.M3U8:
        self.url, body = self._download(url, MAX_PLAYLIST_BYTES, {}, must_hold=b"#EXTM3U")
        return m3u8.loads(body.decode("utf-8-sig", "replace"))

    def _download(self, url: str, limit: int, headers: dict[str, str], must_hold: bytes = b"") -> tuple[str, bytes]:
        body, deadline = bytearray(), time.monotonic() + LONGEST_DOWNLOAD_SECONDS
        with self._client.stream("GET", url, headers=headers) as reply:
            if reply.is_error:
                raise InvalidInput(describe_status(reply.status_code))
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > limit:
                    raise InvalidInput(f"A playlist or segment is larger than {limit // 10**6} MB.")
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) >= 16 and must_hold not in body[:16]:
                    break
        if must_hold not in body[:16]:
            raise InvalidInput(NOT_VIDEO)
        return str(reply.url), bytes(body)


def _cost(variant: m3u8.Playlist) -> tuple[int, int]:
    lines, bandwidth = min(variant.stream_info.resolution or (0, 0)), variant.stream_info.bandwidth or 0
    # Without a resolution it may be sound alone, which has the lowest bandwidth.
    return (0, bandwidth) if lines >= ENOUGH_LINES else (1 if lines else 2, -bandwidth)
