"""A file's packets in groups of pictures, each of which runs from one keyframe to another."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import av

FEWEST_PACKETS = 12  # since in MJPEG every frame is a keyframe
MOST_BYTES = 32_000_000  # for video that has hardly any
LONGEST_STEP_SECONDS = 2.0  # between two frames. A longer one may be a splice


@dataclass(frozen=True)
class Group:
    packets: list[av.Packet]  # in the order of decoding
    tick_seconds: float
    end: int | None = None  # the timestamp of the keyframe that follows

    @cached_property
    def timestamps(self) -> list[int]:
        """In the order of showing."""
        return sorted(pts for packet in self.packets if (pts := packet.pts) is not None)

    @property
    def stands_alone(self) -> bool:
        """Whether decoding can start here and again after it, and its times are known without decoding."""
        if self.end is None or not self.packets[0].is_keyframe or len(self.timestamps) < len(self.packets):
            return False
        longest = LONGEST_STEP_SECONDS / self.tick_seconds
        shown = [*self.timestamps, self.end]
        decoded = [dts for packet in self.packets if (dts := packet.dts) is not None]
        steps = (later - earlier for times in (shown, decoded) for earlier, later in itertools.pairwise(times))
        # An edit list hides frames, and new parameters are needed by all that follows.
        is_special = self.packets[0].has_sidedata("new_extradata") or any(each.is_discard for each in self.packets)
        return not is_special and all(0 < step <= longest for step in steps)


def groups_of(packets: Iterator[av.Packet], tick_seconds: float) -> Iterator[Group]:
    own: list[av.Packet] = []
    size = 0
    for packet in packets:
        is_start = packet.is_keyframe and len(own) >= FEWEST_PACKETS
        if is_start or size > MOST_BYTES:
            yield Group(own, tick_seconds, packet.pts if is_start else None)
            own = []
            size = 0
        own.append(packet)
        size += packet.size
    if own:
        yield Group(own, tick_seconds)


def decoded(
    stream: av.VideoStream, groups: Iterator[tuple[Group, bool]]
) -> Iterator[tuple[float | None, av.VideoFrame | None]]:
    """Each frame after its time. A group that comes with True is passed over, and gives only its times."""
    is_resuming = False
    for group, is_passed in groups:
        if not is_passed:
            # In an open group, the frames that are shown before the keyframe need the group that was passed over.
            start = group.packets[0].pts if is_resuming else None
            for frame in _decode(stream, group.packets):
                if start is None or frame.pts is None or frame.pts >= start:
                    start = None
                    yield frame.time, frame
        else:
            if not is_resuming:
                yield from ((frame.time, frame) for frame in _decode(stream, [None]))
                stream.codec_context.flush_buffers()
            yield from ((timestamp * group.tick_seconds, None) for timestamp in group.timestamps)
        is_resuming = is_passed
    yield from ((frame.time, frame) for frame in _decode(stream, [None]))


def _decode(stream: av.VideoStream, packets: Iterable[av.Packet | None]) -> Iterator[av.VideoFrame]:
    """None brings out the frames that the decoder still holds."""
    for packet in packets:
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            continue
        yield from frames
