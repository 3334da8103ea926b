"""One stream's packets to its newest frame, on a thread of its own, without ever falling behind."""

import threading
from collections.abc import Callable

import av

from streamseek.errors import TooLarge
from streamseek.limits import MAX_PIXELS
from streamseek.processors import lower_thread_priority
from streamseek.sources.threads import start_thread

DECODE_EVERY_SECONDS = 0.1
DAMAGE_SECONDS = 5.0  # pictures built on a damaged one are held back until a keyframe, or for this long
MAX_BACKLOG_BYTES = 64_000_000


class Decoder:
    """Decodes in short bursts and hands over only the last frame of each.

    A keyframe makes the packets before it needless, so a decoder short of time skips them.
    """

    def __init__(
        self, stream: av.VideoStream, on_frame: Callable[[av.VideoFrame, float], None], key: int | None
    ) -> None:
        self.frames = 0
        self._codec = stream.codec_context
        if self._codec.width * self._codec.height > MAX_PIXELS:
            raise TooLarge(f"Its frames have more than {MAX_PIXELS // 10**6} million pixels.")
        self._codec.thread_count, self._codec.options = 1, {"max_pixels": str(MAX_PIXELS)}
        self._on_frame = on_frame
        self._lock = threading.Lock()
        self._backlog: list[av.Packet] = []
        self._backlog_bytes = 0
        self._backlog_since = self._arrival = self._last_burst = self._damaged_until = 0.0
        self._awaiting_keyframe = True
        self._skipped = self._closed = False
        self._failure: Exception | None = None
        self._wake = threading.Event()
        self._thread = start_thread(self._run, key)

    def add(self, packet: av.Packet, now: float) -> None:
        if self._failure:
            raise self._failure
        with self._lock:
            late = self._backlog and now - self._backlog_since > 5 * DECODE_EVERY_SECONDS
            if (packet.is_keyframe and late) or self._backlog_bytes > MAX_BACKLOG_BYTES:
                self._backlog, self._backlog_bytes = [], 0
                self._awaiting_keyframe = self._skipped = True
            if self._awaiting_keyframe and not packet.is_keyframe:
                return
            if not self._backlog:
                self._backlog_since = now
            self._backlog.append(packet)
            self._backlog_bytes += packet.size
            self._awaiting_keyframe, self._arrival = False, now
        if now - self._last_burst >= DECODE_EVERY_SECONDS:
            self._last_burst = now
            self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        lower_thread_priority(4)
        try:
            while not self._closed:
                self._wake.wait()
                self._wake.clear()
                self._decode_backlog()
            self._decode_backlog(last=True)
        except Exception as error:
            self._failure = error

    def _decode_backlog(self, last: bool = False) -> None:
        with self._lock:
            packets, arrival, skipped = self._backlog, self._arrival, self._skipped
            self._backlog, self._backlog_bytes, self._skipped = [], 0, False
        if skipped:
            self._codec.flush_buffers()
        newest = None
        for packet in [*packets, None] if last else packets:
            try:
                for frame in self._codec.decode(packet):
                    if frame.is_corrupt:
                        self._damaged_until = arrival + DAMAGE_SECONDS
                    elif frame.key_frame:
                        self._damaged_until = 0
                    newest = frame if arrival > self._damaged_until else newest
            except av.FFmpegError:
                self._damaged_until = arrival + DAMAGE_SECONDS
            if self._skipped:
                break
        if newest is not None:
            self.frames += 1
            self._on_frame(newest, arrival)
