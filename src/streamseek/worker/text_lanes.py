"""A thread for each source of words, which takes the streams that ask for it in turn."""

import functools
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from streamseek.analysers.observation import Observation, Quality
from streamseek.analysers.text.base import Programme, TextAnalyser
from streamseek.common.errors import StreamseekError
from streamseek.common.processors import lower_thread_priority
from streamseek.ingest.threads import run_for_stream
from streamseek.worker.feed import Feed

LATE_SECONDS = 8.0  # since a stream's last turn, after which its status says so
RETRY_SECONDS = 30.0  # after a failure


@dataclass
class Reading:
    programme: Programme
    turn_at: float
    analyser: TextAnalyser | None = None
    failure: str | None = None


class TextLane:
    def __init__(
        self,
        kind: type[TextAnalyser],
        feeds: Callable[[], list[Feed]],
        report: Callable[[str, list[Observation]], None],
        has_spare_time: Callable[[], bool],
        closed: threading.Event,
    ) -> None:
        self.kind = kind
        self._feeds = feeds
        self._report = report
        self._has_spare_time = has_spare_time
        self._closed = closed
        self._readings: dict[Feed, Reading] = {}
        self._is_loading = False
        threading.Thread(target=self._run, name=kind.name, daemon=True).start()

    def problem(self, feed: Feed, now: float) -> str | None:
        if not self._is_asked_by(feed):
            return None
        if self.kind.needs_sound and feed.lacks_sound(now):
            cause = "It has no sound" if not (own := feed.assignment.source) or own.with_sound else "Its sound is off"
            return f"{cause}, so there is no {self.kind.name} to search."
        reading = self._reading_of(feed, now)
        if reading.failure:
            return reading.failure
        if now - reading.turn_at < LATE_SECONDS:
            return None
        if self._is_loading:
            return f"{self.kind.title} cannot be searched until its model is ready."
        return f"{self.kind.title} is falling behind on this machine, so words may be missed."

    def _run(self) -> None:
        lower_thread_priority(self.kind.niceness)
        started = 0.0
        while not self._closed.wait(started + self.kind.turn_seconds - time.monotonic()):
            started = time.monotonic()
            for feed in filter(self._is_asked_by, self._feeds()):
                reading = self._reading_of(feed, started)
                is_put_off = reading.failure and started < reading.turn_at + RETRY_SECONDS
                if not is_put_off and self._wait_for_spare_time() and self._is_asked_by(feed):
                    self._take_turn(feed, reading)
            for feed in self._readings.copy().keys() - {*filter(self._is_asked_by, self._feeds())}:
                del self._readings[feed]

    def _is_asked_by(self, feed: Feed) -> bool:
        return self.kind.name in feed.assignment.text_from

    def _reading_of(self, feed: Feed, now: float) -> Reading:
        if not (reading := self._readings.get(feed)) or reading.programme is not feed.programme:
            reading = self._readings[feed] = Reading(feed.programme, now)
        return reading

    def _wait_for_spare_time(self) -> bool:
        """False once the worker has closed."""
        while self.kind.niceness and not self._has_spare_time() and not self._closed.wait(0.05):
            pass
        return not self._closed.is_set()

    def _take_turn(self, feed: Feed, reading: Reading) -> None:
        key = feed.assignment.key
        try:
            if not reading.analyser:
                self._is_loading = True
                self.kind.require_installed()
                reading.analyser = self.kind(reading.programme, feed.assignment.speech_model)
                self._is_loading = False
            found = run_for_stream(functools.partial(reading.analyser.read, time.monotonic()), key)
            reading.failure = None
        except Exception as error:  # one stream's bad data must not silence the others
            found = []
            self._is_loading = False
            reading.analyser = None
            reading.failure = (
                str(error) if isinstance(error, StreamseekError) else f"{self.kind.title} failed: {error!r}"
            )
        reading.turn_at = time.monotonic()
        frame = feed.newest.number if feed.newest else 0
        observations = [
            Observation(
                *(key, key, frame, words.start, words.box, Quality.CAREFUL),
                subject=words.track,
                words=words.text,
                duration_seconds=words.end - words.start,
            )
            for words in found
        ]
        if observations:
            self._report(self.kind.name, observations)
