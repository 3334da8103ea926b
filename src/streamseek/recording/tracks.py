"""Where each sample of a fragmented MP4 lies and when it plays, from the file's tables alone.

FFmpeg would tell this only by reading every packet, which takes seconds for an hour of video.
"""

import contextlib
import io
import os
import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

import av
import numpy as np

from streamseek.recording.boxes import HEADER, body_at, children

# How to have FFmpeg write such a file. Its times stay as they are given, and it needs nothing at its end.
FRAGMENTS = {
    "movflags": "empty_moov+delay_moov+default_base_moof+frag_discont+skip_trailer",
    "frag_duration": "2000000",  # in microseconds: what a crash can lose, beside the wait to be written
    "max_interleave_delta": "1000000",
    "use_editlist": "0",
    "avoid_negative_ts": "disabled",
    "write_btrt": "0",
}
LEAD_SECONDS = 1.0  # before its first picture
SAMPLE = np.dtype(
    [
        ("position", np.int64),
        ("size", np.int64),
        ("seconds", np.float64),  # when it is decoded
        ("delay", np.float64),  # from then until it is shown
        ("is_keyframe", bool),
    ]
)
# The flags that say which fields a `tfhd` or a `trun` has.
HAS_DEFAULT = {"description": 0x2, "duration": 0x8, "size": 0x10, "flags": 0x20}
HAS_OWN = {"duration": 0x100, "size": 0x200, "flags": 0x400, "delay": 0x800}
HAS_FIRST_FLAGS = 0x4
NO_KEYFRAME = 0x10000

TrackKind = Literal["video", "sound"]
HANDLERS: dict[bytes, TrackKind] = {b"vide": "video", b"soun": "sound"}


@dataclass(frozen=True)
class Track:
    codec: str
    format: tuple[object, ...]  # the same for tracks that can be joined as they are
    size: tuple[int, int]  # of its pictures
    description: bytes  # the body of its `trak`
    timescale: int
    samples: np.ndarray


Tracks = dict[TrackKind, Track]


def read_tracks(path: Path) -> Tracks:
    with path.open("rb", buffering=0) as file:
        return tracks_in(file)


def tracks_in(file: BinaryIO) -> Tracks:
    """As far as the file is whole. One that a crash left without a picture has none."""
    head = b""
    runs = defaultdict[int, list[tuple[np.ndarray, ...]]](list)
    length = file.seek(0, os.SEEK_END)
    at = 0
    with contextlib.suppress(struct.error, ValueError):
        while at + HEADER.size <= length:
            file.seek(at)
            size, kind = HEADER.unpack(header := file.read(HEADER.size))
            if size < HEADER.size or at + size > length:
                break
            if kind in (b"ftyp", b"moov"):
                head += header + file.read(size - HEADER.size)
            elif kind == b"moof":
                for name, fragment in children(file.read(size - HEADER.size)):
                    if name == b"traf":
                        number, run = _run(fragment, at)
                        runs[number].append(run)
            at += size
    try:
        return _tracks(head, runs, length) if runs else {}
    except av.FFmpegError:
        return {}


def _run(fragment: bytes, moof_at: int) -> tuple[int, tuple[np.ndarray, ...]]:
    """A track's number, and for each of its samples in one fragment: position, size, ticks, delay and flags."""
    boxes = dict(children(fragment))
    flags, number, *defaults = struct.unpack(f">{len(boxes[b'tfhd']) // 4}I", boxes[b"tfhd"])
    fields = {"delay": 0} | dict(zip((name for name, bit in HAS_DEFAULT.items() if flags & bit), defaults))
    words = np.frombuffer(boxes[b"trun"], ">i4").astype(np.int64)
    flags, count, offset = words[:3].tolist()
    names = [name for name, bit in HAS_OWN.items() if flags & bit]
    own = dict(zip(names, words[len(words) - count * len(names) :].reshape(count, len(names)).T))
    duration, size, sample_flags, delay = (
        own[name] if name in own else np.full(count, fields[name]) for name in HAS_OWN
    )
    if flags & HAS_FIRST_FLAGS:
        sample_flags[0] = words[3]
    ticks = int.from_bytes(boxes[b"tfdt"][4:]) + duration.cumsum() - duration
    return number, (moof_at + offset + size.cumsum() - size, size, ticks, delay, sample_flags)


def _tracks(head: bytes, runs: dict[int, list[tuple[np.ndarray, ...]]], length: int) -> Tracks:
    tracks: Tracks = {}
    descriptions = [body for kind, body in children(body_at(head, b"moov")) if kind == b"trak"]
    with av.open(io.BytesIO(head), "r", "mp4") as container:
        for stream, description in zip(container.streams, descriptions):
            if not (own := runs.get(stream.id)) or not stream.time_base or not (codec := stream.codec_context):
                continue
            position, size, ticks, delay, flags = map(np.concatenate, zip(*own))
            samples = np.zeros(len(size), SAMPLE)
            samples["position"] = position
            samples["size"] = size
            samples["seconds"] = ticks * float(stream.time_base)
            samples["delay"] = delay * float(stream.time_base)
            samples["is_keyframe"] = flags & NO_KEYFRAME == 0
            pixels = (codec.width, codec.height) if isinstance(codec, av.VideoCodecContext) else (0, 0)
            sound = (codec.sample_rate, codec.channels) if isinstance(codec, av.AudioCodecContext) else ()
            name = codec.codec.canonical_name
            if len(whole := samples[position + size <= length]):
                kind = HANDLERS[body_at(description, b"mdia", b"hdlr")[8:12]]
                identity = name, codec.extradata, pixels, sound
                tracks[kind] = Track(name, identity, pixels, description, stream.time_base.denominator, whole)
    return tracks
