"""Taped packets as MP4, without decoding them: segments to store, clips joined from them, and live video."""

import contextlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import av
from av.container import InputContainer

from streamseek.sources.tape import Tape, Taped

TICK = Fraction(1, 90_000)
H265_TAG = re.compile(rb"(stsd\0{7}\x01.{4})hev1", re.DOTALL)
FRAGMENTED = {"movflags": "empty_moov+delay_moov+default_base_moof", "frag_duration": "100000"}


@dataclass(frozen=True)
class Segment:
    """A few seconds of a stream as an MP4 file that starts with a keyframe. The newest is still growing."""

    id: str
    content: bytes
    age_seconds: float  # of its start
    seconds: float
    format: tuple[str, bytes | None]


def segments(tape: Tape, start: float, end: float, now: float) -> list[Segment]:
    found = []
    for own, packets in tape.between(start, end):
        if own.template and own.size[0]:
            muxer = Muxer(own.template, own.size, {})
            muxer.write(packets)
            name, age_seconds = f"{tape.id}-{packets[0].number}", now - packets[0].arrival
            found.append(Segment(name, muxer.close(), age_seconds, _seconds(packets), own.identity))
    return found


def joined(files: Sequence[bytes], seconds: Sequence[float]) -> bytes:
    """So many seconds of each segment, as one MP4. They must be of one format."""
    muxer, start = None, 0.0
    with contextlib.ExitStack() as stack:
        for file, length in zip(files, seconds):
            source = stack.enter_context(av.open(io.BytesIO(file), "r", "mp4", {"ignore_editlist": "1"}))
            stream = source.streams.video[0]
            muxer = muxer or Muxer(stream, (stream.codec_context.width, stream.codec_context.height), {})
            # A packet at the very end would share its time with the next segment's first.
            packets = _packets_of(source, start)
            muxer.write(packets[:1] + [each for each in packets[1:] if each.decode_time < start + length - 0.001])
            start += max(length, 0.001)
        assert muxer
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
        own, packets = self._tape.after(self._number)
        if not (template := own.template) or not packets or not own.size[0]:
            return b"" if template or not own.size[0] else None
        self._muxer = self._muxer or Muxer(template, own.size, FRAGMENTED)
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
        return _for_apple(written)

    def close(self) -> bytes:
        self._container.close()
        return _for_apple(self._buffer.getvalue())


def _for_apple(content: bytes) -> bytes:
    """Its players take H.265 only as `hvc1`. Asked for that tag, FFmpeg would drop the stream's own parameters."""
    return H265_TAG.sub(rb"\1hvc1", content, count=1)
