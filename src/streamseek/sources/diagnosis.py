"""Tries a source one step at a time, to say which step fails."""

import contextlib
import socket
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from streamseek.errors import InvalidInput
from streamseek.sources.address import Kind, Source, require_present
from streamseek.sources.connection import connect
from streamseek.sources.failures import NOT_VIDEO, describe, video_stream
from streamseek.sources.reader import PATIENT_SECONDS

PORTS = {"rtsp": 554, "rtsps": 322, "rtmp": 1935, "rtmps": 443, "http": 80, "https": 443}
KEYFRAME_SECONDS = 60.0


def diagnose(source: Source) -> Iterator[str]:
    """Yields what works, and raises `InvalidInput` at the first thing that does not."""
    yield f"Address: {source.shown}"
    try:
        require_present(source)
        if source.kind is Kind.NETWORK:
            yield from _reach(source)
        yield from _decode(source)
    except Exception as error:
        raise InvalidInput(describe(error)) from None


def _reach(source: Source) -> Iterator[str]:
    url = urlsplit(source.url)
    if url.scheme not in PORTS:
        return
    port = url.port or PORTS[url.scheme]
    try:
        socket.create_connection((url.hostname, port), PATIENT_SECONDS).close()
    except socket.gaierror:
        raise InvalidInput(
            f"The host name {url.hostname} is not known. Check its spelling, or use its number."
        ) from None
    except TimeoutError:
        raise InvalidInput(
            f"{url.hostname} does not answer on port {port}. It may be off, or behind a firewall."
        ) from None
    yield f"Network: {url.hostname} answers on port {port}"


def _decode(source: Source) -> Iterator[str]:
    started = time.monotonic()
    with contextlib.closing(connect(source, PATIENT_SECONDS)) as connection:
        container = connection.container
        stream = video_stream(container)
        yield f"Stream: {container.format.name}, {stream.codec_context.name}"
        for packet in container.demux(stream):
            for frame in stream.decode(packet):
                waited = time.monotonic() - started
                yield f"Picture: {frame.width}x{frame.height} {frame.format.name}, after {waited:.1f} s"
                return
            if time.monotonic() - started > KEYFRAME_SECONDS:
                raise InvalidInput(
                    "Video arrives, but no keyframe for a minute. Shorten the camera's keyframe interval."
                )
    raise InvalidInput(NOT_VIDEO)
