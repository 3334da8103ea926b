"""Video files, read as fast as they decode."""

import math
from collections.abc import Iterator
from pathlib import Path

import av

from streamseek.errors import InvalidInput
from streamseek.sources.failures import describe, video_stream

VIDEO_SUFFIXES = {
    *(".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".ogv", ".ts", ".webm", ".wmv"),
}


def videos_in(folder: Path) -> list[Path]:
    """Every video below `folder`, without the hidden copies that some systems leave beside them."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file())
    return sorted(path for path in found if not path.name.startswith("."))


def duration_seconds(path: Path) -> float:
    """Infinite for a file that does not say."""
    with av.open(f"file:{path}") as container:
        return container.duration / av.time_base if container.duration else math.inf


def read_frames(path: Path) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each frame with its seconds since the first. Damaged packets are passed over, as a player would."""
    start, seconds, count = None, 0.0, 0
    try:
        with av.open(f"file:{path}") as container:
            stream = video_stream(container)
            frame_seconds = 1 / float(stream.guessed_rate or 25)
            for packet in container.demux(stream):
                try:
                    frames = packet.decode()
                except av.InvalidDataError:
                    continue
                for frame in frames:
                    assert isinstance(frame, av.VideoFrame)
                    stamp = count * frame_seconds if frame.time is None else frame.time
                    start = stamp if start is None else start
                    seconds, count = max(seconds, stamp - start), count + 1
                    yield seconds, frame
    except (av.FFmpegError, InvalidInput) as error:
        raise InvalidInput(f"{path}: {describe(error)}") from None
    if not count:
        raise InvalidInput(f"{path}: No picture in it could be decoded.")
