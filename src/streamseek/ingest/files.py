"""Video files: finding them, opening them, and reading them as fast as they decode."""

import contextlib
import functools
import logging
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import av
from av.container import InputContainer

from streamseek.common.errors import InvalidInput
from streamseek.ingest.connection import SELF_CONTAINED, Connection, Labelled, connection_to, demuxed
from streamseek.ingest.failures import NO_VIDEO_FILE, describe, is_not_video
from streamseek.ingest.groups import Group, decoded, groups_of
from streamseek.ingest.hardware import accelerator
from streamseek.ingest.pacing import LONGEST_FRAME_SECONDS
from streamseek.ingest.playing_clock import PlayingClock
from streamseek.ingest.transport_stream import TELLING_BYTES, is_transport_stream, split_at_programmes

VIDEO_SUFFIXES = {
    *(".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".ts"),
    *(".webm", ".wmv", ".asf", ".mxf", ".vob", ".dav", ".264", ".265", ".h264", ".h265", ".hevc"),
}
STILL_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".heic", ".avif", ".ico", ".svg"}
M2TS_BYTES = 192
PAST_ANY_HOLE = {"resync_size": str(2**31 - 1)}  # FFmpeg otherwise gives up after 64 kB without a packet
FAILURES = (av.FFmpegError, OSError, InvalidInput)  # of reading

# Gives back each group of a stream, and whether to pass over it.
Sieve = Callable[[av.VideoStream, Iterator[Group]], Iterator[tuple[Group, bool]]]

log = logging.getLogger(__name__)


class Unreadable(InvalidInput):
    """One file gives no video."""


def files_in(folder: Path) -> list[Path]:
    """Every file below `folder`, broken links too, without the notes that macOS leaves beside them."""
    found = (path for path in folder.rglob("*") if path.is_file() or not path.exists())
    return sorted(path for path in found if not path.name.startswith(("._", ".DS_Store")))


def videos_in(folder: Path) -> list[Path]:
    """Those whose names say that they are video."""
    named = (path for path in files_in(folder) if path.suffix.lower() in VIDEO_SUFFIXES)
    return [path for path in named if path.is_file() and not path.name.startswith(".")]


def duration_seconds(path: Path) -> float:
    """Infinite for a file that does not say."""
    with contextlib.suppress(av.FFmpegError), av.open(f"file:{path}") as container:
        if container.duration:
            return container.duration / av.time_base
    return math.inf


def connect_file(path: Path, confined: bool = False, hardware_decoder: str | None = None) -> Connection:
    """A `confined` file may not lead on to other files."""
    if confined and os.path.realpath(path) != str(path):
        raise InvalidInput("The file has been replaced by a link. Add the stream again.")
    hardware = accelerator(hardware_decoder)
    if chunks := _transport_stream_in(path):
        open_part = functools.partial(av.open, mode="r", format="mpegts", options=PAST_ANY_HOLE, hwaccel=hardware)
        connection = Connection(demuxed(split_at_programmes(chunks), open_part))
    else:
        options = {"format_whitelist": f"{SELF_CONTAINED},mjpeg", "protocol_whitelist": "file"} if confined else {}
        try:
            container: InputContainer = av.open(f"file:{path}", "r", options=options, hwaccel=hardware)
        except av.ArgumentError:
            playlist = " in a file of its own. A playlist cannot be added over HTTP" * confined
            raise InvalidInput(f"This is not video{playlist}.") from None
        connection = connection_to(container)
    connection.finite = True
    connection.paced = True
    return connection


def read_frames(path: Path) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each frame with its seconds of playing since the first. Damage is passed over, as a player would."""
    return ((seconds, frame) for seconds, frame in sift_frames(path, _keep_all) if frame)


def sift_frames(path: Path, sieve: Sieve) -> Iterator[tuple[float, av.VideoFrame | None]]:
    """As `read_frames`, with None for each frame of the groups that the sieve passes over."""
    clock = PlayingClock()
    try:
        for time, frame, usual_step, longest_step in _frames(path, sieve):
            yield clock.advance(time, usual_step, longest_step), frame
    except FAILURES as error:
        report_damage(path, error, clock.seconds)
    if clock.seconds is None:
        raise Unreadable(f"{path}: No picture in it could be decoded.")


def report_damage(path: Path, error: Exception, seconds_read: float | None) -> None:
    """It is an error only if nothing was read."""
    if seconds_read is None:
        raise Unreadable(f"{path}: {NO_VIDEO_FILE if is_not_video(error) else describe(error)}") from None
    log.warning("%s is damaged, and was read only up to %.0f s.", path, seconds_read)


def _keep_all(_: av.VideoStream, groups: Iterator[Group]) -> Iterator[tuple[Group, bool]]:
    return ((group, False) for group in groups)


def _frames(path: Path, sieve: Sieve) -> Iterator[tuple[float | None, av.VideoFrame | None, float, float]]:
    """Each after its time, with the usual step between timestamps, and the longest that is a true pause."""
    failures: list[Exception] = []

    def up_to_failure(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """The packets that were read ahead of it are still decoded."""
        try:
            yield from packets
        except FAILURES as error:
            failures.append(error)

    with contextlib.closing(connect_file(path)) as connection:
        for part in connection.parts:
            stream = part.stream
            usual_step = 1 / float(stream.guessed_rate or 25)
            may_jump = stream.container.format.flags & av.format.Flags.ts_discont.value
            longest_step = LONGEST_FRAME_SECONDS if may_jump else math.inf
            groups = sieve(stream, groups_of(up_to_failure(part.video_packets()), float(stream.time_base)))
            yield from ((time, frame, usual_step, longest_step) for time, frame in decoded(stream, groups))
            if failures:
                raise failures[0]


def _transport_stream_in(path: Path) -> Iterator[Labelled] | None:
    if not path.is_file():  # a pipe cannot be read twice
        return None
    with path.open("rb") as file:
        start = file.read(TELLING_BYTES)
    if is_transport_stream(start):
        return ((0, chunk) for chunk in _chunks(path))
    if is_transport_stream(_without_time_codes(start)):
        return ((0, _without_time_codes(chunk)) for chunk in _chunks(path))
    return None


def _without_time_codes(content: bytes) -> bytes:
    """M2TS puts four bytes before each packet."""
    return b"".join(content[at + 4 : at + M2TS_BYTES] for at in range(0, len(content), M2TS_BYTES))


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(1000 * M2TS_BYTES):
            yield chunk
