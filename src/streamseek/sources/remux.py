"""Taped packets as MP4, without decoding them: clips for alerts, and live video for players."""

import io
from fractions import Fraction

import av

from streamseek.sources.tape import Tape, Taped

TICK = Fraction(1, 90_000)
FRAGMENTED = {"movflags": "empty_moov+delay_moov+default_base_moof", "frag_duration": "100000"}


def clip(tape: Tape, since: float) -> bytes | None:
    template, packets = tape.since(since)
    if not template or not packets or not tape.size[0]:
        return None
    muxer = Muxer(template, tape.size, {})
    return muxer.write(packets) + muxer.close()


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
        self._stream.width, self._stream.height = size
        self._stream.time_base = TICK
        self._origin: float | None = None

    def write(self, packets: list[Taped]) -> bytes:
        """Returns the bytes that are final: all so far for a fragmented file, and none for a plain one."""
        self._origin = packets[0].decode_time if self._origin is None else self._origin
        for taped in packets:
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
