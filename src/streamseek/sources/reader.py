"""Keeps one source connected, on a thread of its own, so that its troubles delay no other."""

import contextlib
import errno
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import av

from streamseek.errors import InvalidInput
from streamseek.sources.address import Kind, Source
from streamseek.sources.connection import SILENCE_SECONDS, Connection, connect
from streamseek.sources.decoder import Decoder, Effort
from streamseek.sources.failures import NOT_VIDEO, SILENT, describe, video_stream
from streamseek.sources.pacing import Pacer
from streamseek.sources.tape import Tape
from streamseek.sources.threads import start_thread

PATIENT_SECONDS = 15.0
LONGEST_RETRY_SECONDS = 30.0
# Slightly fast, so that time lost to a stall is won back and playback stays at the live edge.
LIVE_EDGE_SPEED = 1.05
STOPPED = "The source stopped sending."


class State(StrEnum):
    CONNECTING = "connecting"
    LIVE = "live"
    RECONNECTING = "reconnecting"
    ENDED = "ended"


@dataclass(frozen=True)
class Health:
    state: State = State.CONNECTING
    error: str | None = None
    reconnects: int = 0
    condition: str | None = None  # of a live picture: `black` or `frozen`


def retry_delay(outage_seconds: float) -> float:
    """Short outages end quickly and long ones cost nothing. The jitter keeps cameras from returning in step."""
    return min(max(outage_seconds / 15, 1.0), LONGEST_RETRY_SECONDS) * random.uniform(0.6, 1.0)


class Reader:
    def __init__(
        self, source: Source, on_frame: Callable[[av.VideoFrame, float], None], key: int | None = None
    ) -> None:
        self._source, self._on_frame, self._key = source, on_frame, key
        self.tape, self.effort = Tape(), Effort()
        self._health = Health()
        self._silent_after = float("inf")
        self._last_frame = time.monotonic()
        self._last_timestamp: float | None = None
        self._was_endless = False
        self._closed = threading.Event()
        start_thread(self._run, key)

    def health(self, now: float) -> Health:
        """A read can block long after the video has stopped, so silence is judged here, from outside."""
        if self._health.state is State.LIVE and now > self._silent_after:
            return replace(self._health, state=State.RECONNECTING, error=SILENT)
        return self._health

    def close(self) -> None:
        """Returns at once. A read in progress ends by its timeout."""
        self._closed.set()

    def _run(self) -> None:
        timeout = SILENCE_SECONDS
        while not self._closed.is_set():
            started = time.monotonic()
            try:
                self._play(connect(self._source, timeout))
                if self._source.kind is Kind.FILE:
                    continue
                self._health = replace(self._health, state=State.ENDED, error=None)
                return
            except Exception as error:
                cause = describe(error)
            if self._source.kind is Kind.FILE:
                self._health = replace(self._health, state=State.ENDED, error=cause)
                return
            self._health = Health(State.RECONNECTING, cause, self._health.reconnects + 1)
            # A relay that starts its camera on demand needs longer to answer, so every other try waits longer.
            never_answered = cause == SILENT and self._last_frame < started
            timeout = PATIENT_SECONDS if never_answered and timeout < PATIENT_SECONDS else SILENCE_SECONDS
            self._closed.wait(retry_delay(time.monotonic() - self._last_frame))

    def _play(self, connection: Connection) -> None:
        """Returns at the end of a recording or when closed; any other end is an error."""
        with contextlib.closing(connection):
            if connection.finite and self._was_endless:
                raise InvalidInput("The broadcast has ended.")
            self._was_endless = not connection.finite
            stream = video_stream(connection.container)
            self.tape.connect(stream)
            decoder = Decoder(stream, self._receive, self.effort, self._key)
            try:
                self._read_packets(connection, stream, decoder)
            except OSError as error:
                if error.errno != errno.EIO:  # which is how FFmpeg reports a reply that just stops
                    raise
                raise InvalidInput(STOPPED) from None
            finally:
                decoder.close()
        if not connection.finite:
            raise InvalidInput(STOPPED)
        if not decoder.frames:
            raise InvalidInput(NOT_VIDEO)

    def _read_packets(self, connection: Connection, stream: av.VideoStream, decoder: Decoder) -> None:
        pacer = Pacer(1.0 if connection.finite else LIVE_EDGE_SPEED)
        paced, tick = connection.finite or connection.hls, float(stream.time_base or 0)
        # A stalled playlist still offers its last segment, which must not pass for live again.
        seen_until = self._last_timestamp if connection.hls else None
        self._silent_after = time.monotonic() + connection.silence_seconds
        # Every stream is read, so that sound which goes on without pictures cannot hold this loop.
        for packet in connection.container.demux():
            if self._closed.is_set():
                return
            if packet.stream_index != stream.index or not packet.size:
                if time.monotonic() > self._silent_after + connection.silence_seconds:
                    raise TimeoutError
                continue
            timestamp = None if packet.dts is None else packet.dts * tick
            if paced:
                if timestamp and seen_until and 0 <= seen_until - timestamp < connection.silence_seconds:
                    continue
                seen_until, self._last_timestamp = None, timestamp
                delay = pacer.delay(timestamp, time.monotonic())
                self._silent_after += delay
                time.sleep(delay)
            elif self._health.state is State.LIVE and time.monotonic() > self._silent_after:
                raise TimeoutError  # when a read times out, FFmpeg hands over the packets that it had held back
            now = time.monotonic()
            self._silent_after = now + connection.silence_seconds
            self.tape.record(packet, timestamp, now)
            decoder.add(packet, now)

    def _receive(self, frame: av.VideoFrame, seconds: float) -> None:
        self._last_frame, self.tape.size = seconds, (frame.width, frame.height)
        if self._health.state is not State.LIVE:
            self._health = replace(self._health, state=State.LIVE, error=None)
        self._on_frame(frame, seconds)
