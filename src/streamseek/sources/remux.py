"""Taped packets as MP4, without decoding them: segments to store, clips joined from them, and live video."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import av
from av.container import InputContainer

from streamseek.sources.tape import Tape, Taped

TICK = Fraction(1, 90_000)
FRAGMENTED = {"movflags": "empty_moov+delay_moov+default_base_moof", "frag_duration": "100000"}


@dataclass(frozen=True)
class Segment:
    """A few seconds of a stream as an MP4 file that starts with a keyframe. The newest is still growing."""

    id: str
    content: bytes
    age_seconds: float  # of its start
    seconds: float


def segments(tape: Tape, start: float, end: float, now: float) -> list[Segment]:
    template, groups = tape.between(start, end)
    if not template or not tape.size[0]:
        return []
    found = []
    for group in groups:
        muxer = Muxer(template, tape.size, {})
        muxer.write(group)
        found.append(Segment(f"{tape.id}-{group[0].number}", muxer.close(), now - group[0].arrival, _seconds(group)))
    return found


def joined(files: Sequence[bytes], seconds: float) -> bytes:
    """Segments as one MP4 of at most that length. Those in another format than the first are left out."""
    with contextlib.ExitStack() as stack:
        sources = [
            stack.enter_context(av.open(io.BytesIO(file), "r", "mp4", {"ignore_editlist": "1"})) for file in files
        ]
        first = sources[0].streams.video[0]
        muxer, start = Muxer(first, (first.codec_context.width, first.codec_context.height), {}), 0.0
        for source in sources:
            codec = source.streams.video[0].codec_context
            if (codec.name, codec.extradata) == (first.codec_context.name, first.codec_context.extradata):
                packets = _packets_of(source, start)
                muxer.write([packet for packet in packets if packet.decode_time <= seconds])
                start += _seconds(packets)
        return muxer.close()


def _packets_of(source: InputContainer, start: float) -> list[Taped]:
    packets = [(each, each.dts or 0, float(each.time_base)) for each in source.demux(video=0) if each.size]
    return [
        Taped(0, bytes(each), each.is_keyframe, 0, start + (dts - packets[0][1]) * tick, ((each.pts or 0) - dts) * tick)
        for each, dts, tick in packets
    ]


def _seconds(packets: list[Taped]) -> float:
    """With the time for which the last picture stays."""
    span = packets[-1].decode_time - packets[0].decode_time
    return span + (span / (len(packets) - 1) if len(packets) > 1 else 1.0)


class Playback:
    """One viewer's fragmented MP4, which a browser plays as it arrives."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._muxer: Muxer | None = None
        self._number: int | None = None

    def more(self) -> bytes | None:
        """None once it cannot go on: the format changed, or the viewer fell off the end of the tape."""
        template, packets = self._tape.after(self._number)
        if not template or not packets or not self._tape.size[0]:
            return b"" if template or not self._tape.size[0] else None
        self._muxer = self._muxer or Muxer(template, self._tape.size, FRAGMENTED)
        if template is not self._muxer.template or self._number not in (None, packets[0].number - 1):
            return None
        self._number = packets[-1].number
        return self._muxer.write(packets)


class Muxer:
    def __init__(self, template: av.VideoStream, size: tuple[int, int], options: dict[str, str]) -> None:
        self.template, self._buffer, self._streamed = template, io.BytesIO(), bool(options)
        self._container = av.open(self._buffer, "w", "mp4", container_options=options)
        self._stream = self._container.add_stream_from_template(template, opaque=True)
        self._stream.codec_context.width, self._stream.codec_context.height = size
        self._stream.time_base = TICK
        if template.codec_context.name == "hevc":
            self._stream.codec_context.codec_tag = "hvc1"  # the only tag that Apple's players take
        self._origin: float | None = None

    def write(self, packets: list[Taped]) -> bytes:
        """Returns the bytes that are final: all so far for a fragmented file, and none for a plain one."""
        for taped in packets:
            self._origin = taped.decode_time if self._origin is None else self._origin
            packet, seconds = av.Packet(taped.data), taped.decode_time - self._origin
            packet.stream, packet.time_base, packet.is_keyframe = self._stream, TICK, taped.is_keyframe
            packet.dts, packet.pts = round(seconds / TICK), round((seconds + taped.show_delay) / TICK)
            self._container.mux_one(packet)
        if not self._streamed:
            return b""
        written = self._buffer.getvalue()
        self._buffer.seek(0)
        self._buffer.truncate()
        return written

    def close(self) -> bytes:
        self._container.close()
        return self._buffer.getvalue()
