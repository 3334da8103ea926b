"""Excerpts of any streams as one unbroken MPEG-TS programme."""

import io
from collections import Counter

import av
import numpy as np

from streamseek.ingest.h264 import CodedFrame
from streamseek.ingest.relay import Excerpt
from streamseek.ingest.remux import timed_packet
from streamseek.ingest.sound import PLAYED_CHANNELS, PLAYED_RATE, AacEncoder
from streamseek.ingest.transport_stream import PACKET_BYTES

START_SECONDS = 10.0  # since an encoder dates its first packet before its first sample
FRAME_GAP_SECONDS = 0.04
MOST_DELAY_SECONDS = 0.35  # by which an excerpt starts late, so that none of its frames shows before an earlier one


class SegmentMuxer:
    """Timestamps, counters and the sound's format run on, so that a player which ignores a break still keeps step."""

    def __init__(self) -> None:
        self.seconds = START_SECONDS  # at which the next segment starts
        self._encoder = AacEncoder(START_SECONDS)
        self._last = CodedFrame(b"", False, 0, 0)  # with the latest times so far
        self._counters = Counter[int]()  # of packets, by PID

    def segment(self, excerpt: Excerpt) -> bytes:
        delay = self._delay(excerpt)
        frames = [frame.later(self.seconds + delay) for frame in excerpt.frames]
        self.seconds += delay + excerpt.seconds
        content = io.BytesIO()
        with av.open(content, "w", "mpegts") as output:
            assert self._encoder.format.template
            video = output.add_mux_stream("h264")
            sound = output.add_stream_from_template(self._encoder.format.template, opaque=True)
            packets = [self._packet_of(frame, video) for frame in frames]
            for heard in self._encoder.encode(self._samples(excerpt, delay)):
                packets.append(timed_packet(heard.data, sound, True, heard.seconds, heard.seconds))
            output.mux(sorted(packets, key=lambda packet: packet.dts or 0))
        return self._with_running_counters(content.getvalue())

    def _delay(self, excerpt: Excerpt) -> float:
        if not (excerpt.follows_break and excerpt.frames):
            return 0
        overhang = self._last.show_seconds + FRAME_GAP_SECONDS - self.seconds - excerpt.frames[0].show_seconds
        return min(max(overhang, 0), MOST_DELAY_SECONDS)

    def _samples(self, excerpt: Excerpt, delay: float) -> np.ndarray:
        """Exactly up to the segment's end, so that rounding never adds up."""
        samples = np.zeros((PLAYED_CHANNELS, round((self.seconds - self._encoder.end_seconds) * PLAYED_RATE)), "f")
        if excerpt.sound is not None:
            room = samples[:, round(delay * PLAYED_RATE) :]
            room[:, : excerpt.sound.shape[1]] = excerpt.sound[:, : room.shape[1]]
        return samples

    def _packet_of(self, frame: CodedFrame, stream: av.stream.Stream) -> av.Packet:
        decode_seconds = max(frame.decode_seconds, self._last.decode_seconds + 0.001)
        show_seconds = max(frame.show_seconds, decode_seconds)
        self._last = CodedFrame(b"", False, decode_seconds, max(show_seconds, self._last.show_seconds))
        return timed_packet(frame.data, stream, frame.is_keyframe, decode_seconds, show_seconds)

    def _with_running_counters(self, content: bytes) -> bytes:
        """A new muxer counts from 0, which a player would take for lost packets."""
        packets = np.frombuffer(content, np.uint8).reshape(-1, PACKET_BYTES).copy()
        pids = (packets[:, 1].astype(int) & 0x1F) << 8 | packets[:, 2]
        for pid in set(pids.tolist()):
            flags = packets[pids == pid, 3]
            counts = self._counters[pid] + np.cumsum(flags >> 4 & 1, dtype=int)  # only those with a payload count
            packets[pids == pid, 3] = flags & 0xF0 | counts % 16
            self._counters[pid] = int(counts[-1])
        return packets.tobytes()
