"""Cameras on this machine."""

import time
from collections.abc import Iterator

import av
from av.container import InputContainer

from streamseek.ingest.address import Source
from streamseek.ingest.connection import SILENCE_SECONDS, Connection, connection_to

# AVFoundation opens a camera only at a rate that it offers, and few offer FFmpeg's default of 29.97.
FRAME_RATES = {"avfoundation": ("30", "25", "24", "15", "60", "ntsc")}
POLL_SECONDS = 0.01


def connect_device(source: Source) -> Connection:
    device_format, _, device = source.url.partition(":")
    container = _open(device, device_format)
    return connection_to(container, _awaited_packets(container))


def _open(device: str, device_format: str) -> InputContainer:
    *others, last = [{"framerate": rate} for rate in FRAME_RATES.get(device_format, ())] or [{}]
    for options in others:
        try:
            return av.open(device, "r", device_format, options)
        except OSError, av.FFmpegError:
            continue
    return av.open(device, "r", device_format, last)


def _awaited_packets(container: InputContainer) -> Iterator[av.Packet]:
    """Some devices do not wait for their next frame, but say to try again."""
    heard_at = time.monotonic()
    while True:
        try:
            for packet in container.demux():
                heard_at = time.monotonic()
                yield packet
            return
        except BlockingIOError:
            if time.monotonic() > heard_at + SILENCE_SECONDS:
                raise TimeoutError from None
            time.sleep(POLL_SECONDS)
