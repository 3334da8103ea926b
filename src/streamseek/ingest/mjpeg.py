"""Cameras that send whole pictures over HTTP: an endless reply of them, or one for each request.

Small boards get boundaries, lengths and part headers wrong in every way, so those are ignored and the pictures
are found by their own markers. That also gives each as soon as it is whole.
"""

import contextlib
import io
import re
import time
from collections.abc import Callable, Generator, Iterable, Iterator

import av
import httpx

from streamseek.common.errors import InvalidInput, TooLarge
from streamseek.ingest.attempt import Attempt
from streamseek.ingest.connection import Part, Parts
from streamseek.ingest.failures import NOT_VIDEO, video_stream

SNAPSHOT_SECONDS = 1.0  # between requests for a still picture
MOST_FAILED_SNAPSHOTS = 3  # in a row, before the stream counts as down
LONGEST_WAIT_SECONDS = 70.0  # for the next picture of a camera whose pace is not known yet
MAX_PICTURE_BYTES = 50_000_000
JPEG_START = b"\xff\xd8\xff"
PNG_START = b"\x89PNG\r\n\x1a\n"
PICTURE_START = re.compile(b"|".join(map(re.escape, (JPEG_START, PNG_START))))
OPENING = re.compile(rb"[\s -~]*(" + PICTURE_START.pattern + rb")")  # a picture, after any boundary and headers
# Any marker but a restart, which like a stuffed zero stands within the coded data.
JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
START_OF_IMAGE = 0xD8
END_OF_IMAGE = 0xD9

Fetch = Callable[[], Generator[bytes]]  # the body of a new reply


def split_pictures(chunks: Iterable[bytes]) -> Iterator[bytes]:
    buffer = bytearray()  # `read` bytes of the picture at its start have been looked through
    read = 0
    for chunk in chunks:
        buffer += chunk
        while start := PICTURE_START.search(buffer):
            del buffer[: start.start()]
            read, is_whole = (_read_png if buffer.startswith(PNG_START) else _read_jpeg)(buffer, read)
            if not is_whole:
                break
            yield bytes(buffer[:read])
            del buffer[:read]
            read = 0
        else:
            del buffer[: -len(PNG_START)]
        if len(buffer) > MAX_PICTURE_BYTES:
            raise TooLarge(f"A picture is larger than {MAX_PICTURE_BYTES // 10**6} MB.")
    if buffer.startswith(JPEG_START):  # one that lacks its end marker
        yield bytes(buffer)


def _read_jpeg(buffer: bytearray, at: int) -> tuple[int, bool]:
    """How far it could be read, and whether that is its end. Segments are skipped whole, thumbnails and all."""
    at = max(at, 2)
    while found := JPEG_MARKER.search(buffer, at):
        kind = buffer[found.start() + 1]
        if kind in (END_OF_IMAGE, START_OF_IMAGE):
            return found.end() if kind == END_OF_IMAGE else found.start(), True
        if found.end() + 2 > len(buffer):
            return found.start(), False
        at = found.end() + int.from_bytes(buffer[found.end() : found.end() + 2])
    return max(at, len(buffer) - 1), False


def _read_png(buffer: bytearray, at: int) -> tuple[int, bool]:
    at = max(at, len(PNG_START))
    while (end := at + 12 + int.from_bytes(buffer[at : at + 4])) <= len(buffer):
        if buffer[at + 4 : at + 8] == b"IEND":
            return end, True
        at = end
    return at, False


def wait_patiently(reply: httpx.Response) -> None:
    """Call it before the body is read. The reader judges silence by the camera's own pace."""
    reply.request.extensions["timeout"]["read"] = LONGEST_WAIT_SECONDS


def pictures_at(fetch: Fetch, first: Iterable[bytes], is_still: bool, attempt: Attempt) -> Iterator[bytes]:
    """The pictures of the `first` reply. If that ends after one, the address is asked again and again."""
    asked_at = time.monotonic()
    count = 0
    for picture in split_pictures(first):
        count += 1
        yield picture
        if is_still:  # what follows is a preview or a depth map
            break
    if not count:
        raise InvalidInput(NOT_VIDEO)
    failures = 0
    while count == 1 and not attempt.stopped.wait(asked_at + SNAPSHOT_SECONDS - time.monotonic()):
        asked_at = time.monotonic()
        try:
            with contextlib.closing(fetch()) as chunks:
                snapshot = next(split_pictures(chunks), None)
            if not snapshot:
                raise InvalidInput(NOT_VIDEO)
        except InvalidInput, httpx.HTTPError, av.FFmpegError:
            if (failures := failures + 1) >= MOST_FAILED_SNAPSHOTS:
                raise
        else:
            failures = 0
            yield snapshot


def as_video(pictures: Iterator[bytes]) -> Parts:
    for first in pictures:
        with contextlib.ExitStack() as resources:
            try:
                demuxer = "png_pipe" if first.startswith(PNG_START) else "jpeg_pipe"
                container = av.open(io.BytesIO(first), "r", demuxer, {"framerate": "1000", "fpsprobesize": "0"})
                stream = video_stream(resources.enter_context(container))
            except av.FFmpegError:
                continue
            yield Part(stream, _packets(stream, first, pictures))


def _packets(stream: av.VideoStream, first: bytes, others: Iterator[bytes]) -> Iterator[av.Packet]:
    started = time.monotonic()
    picture = first
    while picture:
        packet = av.Packet(picture)
        packet.is_keyframe = True
        packet.time_base = stream.time_base
        packet.pts = packet.dts = round((time.monotonic() - started) / float(stream.time_base))
        yield packet
        picture = next(others, b"")
