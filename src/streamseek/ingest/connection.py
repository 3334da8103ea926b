"""An open source: its video, in parts that each keep to one format."""

import contextlib
import itertools
import math
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import av
from av.container import InputContainer

from streamseek.common.errors import InvalidInput
from streamseek.ingest.failures import NOT_VIDEO, video_stream
from streamseek.ingest.packet_buffer import PacketBuffer

SILENCE_SECONDS = 4.0  # shorter notices a dead camera sooner, and drops more that only stutter
# An MPEG-TS stream fills a buffer of `probesize`, 5 MB by default, long after it has been probed.
PROBING = {"analyzeduration": "500000", "probesize": "750000", "fpsprobesize": "0", "formatprobesize": "131072"}
# Formats that hold their own video, unlike a playlist or a script, which can name any other file.
SELF_CONTAINED = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,live_flv,ogg,asf,ivf,h264,hevc,m4v,mxf,gif,dhav"

Labelled = tuple[Hashable, bytes]  # bytes of a stream, under a label that changes when a new demuxer is needed


class Part(NamedTuple):
    """Usable until the next is asked for. An advert with another codec, for one, is a part of its own."""

    stream: av.VideoStream
    packets: Iterator[av.Packet]  # of both streams
    sound: av.AudioStream | None = None

    def is_sound(self, packet: av.Packet) -> bool:
        return self.sound is not None and packet.stream_index == self.sound.index

    def video_packets(self) -> Iterator[av.Packet]:
        return itertools.filterfalse(self.is_sound, self.packets)


Parts = Generator[Part]


@dataclass
class Connection:
    parts: Parts
    finite: bool = False  # a recording, which has an end
    paced: bool = False  # it can be read faster than it plays
    is_transport_stream: bool = False  # one that FFmpeg reads alone, and so loses at a change of programme
    # Between packets, beyond which it is not live, unless that is its pace.
    silence_seconds: Callable[[], float] = lambda: SILENCE_SECONDS
    # Between packets, beyond which a read is stuck. None for a source that is waited for until it shows its pace.
    stuck_seconds: float | None = math.inf
    pause: Callable[[], str | None] = lambda: None  # why it has no video just now, if it knows
    # Records the sound and subtitles that come apart from the video, up to this timestamp.
    catch_up: Callable[[float, PacketBuffer], None] | None = None
    resources: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def close(self) -> None:
        with self.resources:
            self.parts.close()


def connection_to(container: InputContainer, packets: Iterable[av.Packet] | None = None) -> Connection:
    """For a source that is a single part. Closes the container if it has no video."""
    with contextlib.ExitStack() as resources:
        part = _part_of(resources.enter_context(container), container.demux() if packets is None else packets)
        return Connection((each for each in [part]), resources=resources.pop_all())


def _part_of(container: InputContainer, packets: Iterable[av.Packet]) -> Part:
    stream = video_stream(container)
    sound = next((each for each in container.streams.audio if each.codec_context), None)
    indexes = {stream.index, sound.index if sound else None}
    return Part(stream, (packet for packet in packets if packet.stream_index in indexes and packet.size), sound)


def demuxed(chunks: Iterable[Labelled], open_container: Callable[[ChunkFile], InputContainer]) -> Parts:
    """A part for each run of one label. A run without video is passed over, unless no run before it had any."""
    has_played = False
    for _, run in itertools.groupby(chunks, lambda chunk: chunk[0]):
        file = ChunkFile(content for _, content in run)
        try:
            with open_container(file) as container:
                # What a demuxer still holds when its input fails is old, and must not pass for live.
                part = _part_of(container, _up_to_damage(itertools.takewhile(file.is_intact, container.demux())))
                has_played = True
                yield part
        except (av.FFmpegError, InvalidInput) as error:
            if not has_played and file.size and not file.failure:
                raise error if isinstance(error, InvalidInput) else InvalidInput(NOT_VIDEO) from None
        if file.failure:
            raise file.failure


def _up_to_damage(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    with contextlib.suppress(av.InvalidDataError):
        yield from packets


class ChunkFile:
    """Chunks as a file for FFmpeg. An error ends the file and is kept, since it cannot pass through C."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.size = 0  # so far
        self.failure: Exception | None = None
        self._chunks = chunks
        self._rest = memoryview(b"")

    def read(self, size: int, /) -> bytes:
        try:
            while not self._rest:
                self._rest = memoryview(next(self._chunks))
        except StopIteration:
            return b""
        except Exception as error:
            self.failure = error
            return b""
        content = self._rest[:size]
        self._rest = self._rest[size:]
        self.size += len(content)
        return bytes(content)

    def is_intact(self, _: object) -> bool:
        return self.failure is None
