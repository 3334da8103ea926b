"""Finds the groups of pictures in which nothing happens, by decoding them roughly and on every core.

Packet sizes would be cheaper, but a small subject adds fewer bytes than a sensor's noise does, and at a constant
bit rate even a large one adds none.
"""

import bisect
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import cast

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from streamseek.common.processors import usable_cores
from streamseek.files.stillness import Stillness, thumbnail
from streamseek.ingest.groups import Group
from streamseek.search.memory.base import STEP_SECONDS

MOST_PASSED_SECONDS = 60.0  # in a row. Then a group is decoded, to follow the light


def mark_still(
    stream: av.VideoStream, groups: Iterator[Group], stillness: Stillness, is_at_rest: Callable[[], bool]
) -> Iterator[tuple[Group, bool]]:
    """Each group, and whether it may be passed over. Only a view at rest is scouted, so other video costs no more."""
    passed_seconds = 0.0
    scouted = itertools.chain(_scouted(stream, groups, is_at_rest), [(None, [])])
    for (group, pictures), (_, following) in itertools.pairwise(scouted):
        # A decoder fills in damage from the picture before, so it needs the group before a damaged one.
        may_pass = bool(pictures and following) and is_at_rest() and passed_seconds < MOST_PASSED_SECONDS
        is_still = may_pass and not any(map(stillness.has_changed, pictures))
        if is_still:
            stillness.excuse(pictures[-1])
        passed_seconds = passed_seconds + len(pictures) * STEP_SECONDS if is_still else 0
        yield cast(Group, group), is_still


def _scouted(
    stream: av.VideoStream, groups: Iterator[Group], is_wanted: Callable[[], bool]
) -> Iterator[tuple[Group, list[np.ndarray]]]:
    cores = usable_cores()
    codec = stream.codec_context
    scout = Scout(codec.name, codec.extradata, codec.width, codec.height)
    ahead = deque[tuple[Group, Future[list[np.ndarray]] | None]]()

    def oldest() -> tuple[Group, list[np.ndarray]]:
        group, job = ahead.popleft()
        return group, job.result() if job else []

    with ThreadPoolExecutor(cores) as pool:
        for group in groups:
            ahead.append((group, pool.submit(scout.thumbnails, group) if is_wanted() and group.stands_alone else None))
            while ahead and (not ahead[0][1] or len(ahead) > 2 * cores):
                yield oldest()
        while ahead:
            yield oldest()


class Scout(threading.local):
    """A decoder for each thread. It leaves out the smoothing, and every frame that no sample is built on."""

    def __init__(self, codec: str, extradata: bytes | None, width: int, height: int) -> None:
        self._scaler = VideoReformatter()
        self._decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
        self._decoder.extradata = extradata
        self._decoder.width = width
        self._decoder.height = height
        self._decoder.thread_count = 1
        self._decoder.options = {"skip_loop_filter": "all"}

    def thumbnails(self, group: Group) -> list[np.ndarray]:
        """One for each step, or none if the group is damaged."""
        wanted = _samples_in(group)
        last = max(at for at, packet in enumerate(group.packets) if packet.pts in wanted)
        pictures = []
        try:
            for packet in (*group.packets[: last + 1], None):
                self._decoder.skip_frame = "NONREF" if packet and packet.pts not in wanted else "DEFAULT"
                for frame in self._decoder.decode(packet):
                    if frame.pts in wanted and not frame.is_corrupt:
                        pictures.append(thumbnail(frame, self._scaler))
        except av.FFmpegError:
            return []
        finally:
            self._decoder.flush_buffers()
        return pictures if len(pictures) == len(wanted) else []


def _samples_in(group: Group) -> set[int]:
    """The timestamps of the frames that are on show at the keyframe, and at each step after it."""
    shown = group.timestamps
    step = max(round(STEP_SECONDS / group.tick_seconds), 1)
    moments = range(cast(int, group.packets[0].pts), cast(int, group.end), step)
    return {shown[bisect.bisect_right(shown, moment) - 1] for moment in moments}
