"""A stream's last few seconds of packets."""

import io
import itertools
import threading
import uuid
from collections import deque
from typing import NamedTuple

import av

from streamseek.sources.pacing import LONGEST_FRAME_SECONDS, USUAL_FRAME_SECONDS

KEPT_SECONDS, KEPT_BYTES = 15.0, 20_000_000
SHORTEST_GROUP_SECONDS = 1.9  # so that frequent keyframes do not make tiny files


class Taped(NamedTuple):
    number: int
    data: bytes
    is_keyframe: bool
    arrival: float
    decode_time: float  # always rising, whatever the source's timestamps do
    show_delay: float


class Tape:
    """Packets in groups that each start with a keyframe. One thread records while others read."""

    def __init__(self) -> None:
        self.id = uuid.uuid4().hex  # with a packet's number, it names a group for good
        self.size = (0, 0)  # of the pictures, once the decoder knows it
        self._lock = threading.Lock()
        self._groups: deque[list[Taped]] = deque()
        self._numbers, self._bytes = itertools.count(), 0
        self._template: av.VideoStream | None = None
        self._format: tuple[str, bytes | None] | None = None
        self._last_timestamp: float | None = None
        self._time, self._step, self._awaiting_keyframe = 0.0, USUAL_FRAME_SECONDS, True

    def connect(self, stream: av.VideoStream) -> None:
        """Packets carry on from the last connection's if their format is the same."""
        self._last_timestamp, self._awaiting_keyframe = None, True
        if (kind := (stream.codec_context.name, stream.codec_context.extradata)) != self._format:
            with self._lock:
                self._format, self._template, self._groups, self._bytes = kind, _copy_of(stream), deque(), 0

    def record(self, packet: av.Packet, timestamp: float | None, now: float) -> None:
        self._awaiting_keyframe &= not packet.is_keyframe
        if self._awaiting_keyframe or not self._template:
            return
        if timestamp is not None and self._last_timestamp is not None:
            step = timestamp - self._last_timestamp
            self._step = step if 1e-4 < step <= LONGEST_FRAME_SECONDS else self._step
        self._last_timestamp, self._time = timestamp, self._time + self._step
        delay = 0.0 if packet.pts is None or timestamp is None else packet.pts * float(packet.time_base) - timestamp
        taped = Taped(next(self._numbers), bytes(packet), packet.is_keyframe, now, self._time, min(max(delay, 0), 2))
        with self._lock:
            if not self._groups or (taped.is_keyframe and now - self._groups[-1][0].arrival >= SHORTEST_GROUP_SECONDS):
                self._groups.append([])
            self._groups[-1].append(taped)
            self._bytes += len(taped.data)
            while self._bytes > KEPT_BYTES or (
                len(self._groups) > 1 and self._groups[1][0].arrival < now - KEPT_SECONDS
            ):
                self._bytes -= sum(len(old.data) for old in self._groups.popleft())
            self._awaiting_keyframe = not self._groups

    def between(self, start: float, end: float) -> tuple[av.VideoStream | None, list[list[Taped]]]:
        """The groups that arrived in that time, from the last that began before it."""
        with self._lock:
            first = max((n for n, group in enumerate(self._groups) if group[0].arrival <= start), default=0)
            return self._template, [list(group) for group in list(self._groups)[first:] if group[0].arrival <= end]

    def after(self, number: int | None) -> tuple[av.VideoStream | None, list[Taped]]:
        """The packets after this one, or without a number, from the newest keyframe."""
        with self._lock:
            if number is None and self._groups:
                number = max(taped.number for taped in self._groups[-1] if taped.is_keyframe) - 1
            last = -1 if number is None else number
            groups = [group for group in self._groups if group[-1].number > last]
            return self._template, [taped for group in groups for taped in group if taped.number > last]


def _copy_of(stream: av.VideoStream) -> av.VideoStream | None:
    """Codec parameters that outlive their connection. None for a codec that MP4 cannot hold, such as raw video."""
    try:
        return av.open(io.BytesIO(), "w", "mp4").add_stream_from_template(stream, opaque=True)
    except ValueError:
        return None
