"""Who is playing which stream, and the large streams that are open only for them."""

import threading
import time
from dataclasses import dataclass

import av

from streamseek.ingest.address import Source
from streamseek.ingest.h264 import LONGEST_SIDE, still
from streamseek.ingest.health import StreamState
from streamseek.ingest.reader import Reader
from streamseek.ingest.relay import Excerpt, Relay
from streamseek.ingest.remux import Playback
from streamseek.worker.feed import Feed

IDLE_SECONDS = 10.0  # a viewer that has not asked for this long is forgotten
STILL_SECONDS = 2.0


@dataclass
class Viewer:
    playback: Playback
    source: Source | None  # the large stream, if it plays one
    asked_at: float = 0.0


class Viewers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._viewers: dict[str, Viewer] = {}
        self._relays: dict[str, tuple[Relay, float]] = {}  # by viewer, with when it last asked
        self._large: dict[Source, Reader] = {}

    def more(self, name: str, feed: Feed, with_sound: bool) -> bytes | None:
        with self._lock:
            if not (viewer := self._viewers.get(name) or self._join(feed, with_sound)):
                return None
            self._viewers[name] = viewer
            viewer.asked_at = time.monotonic()
            if viewer.source and not self._works(viewer.source):
                return None
        try:
            return viewer.playback.more()
        except av.FFmpegError:
            return None

    def excerpt(self, name: str, feed: Feed, age_seconds: float) -> Excerpt | None:
        """Where there is no video to pass on, as with pushed frames or in a stall, the newest picture stands in."""
        now = time.monotonic()
        with self._lock:
            relay, _ = self._relays.get(name) or (Relay(feed.programme.packets), now)
            self._relays[name] = relay, now
        if excerpt := relay.more(now - age_seconds):
            return excerpt
        picture = feed.newest_picture(LONGEST_SIDE)
        return Excerpt(STILL_SECONDS, still(picture, STILL_SECONDS)) if picture else None

    def forget_idle(self) -> None:
        with self._lock:
            oldest = time.monotonic() - IDLE_SECONDS
            self._viewers = {name: viewer for name, viewer in self._viewers.items() if viewer.asked_at > oldest}
            self._relays = {name: entry for name, entry in self._relays.items() if entry[1] > oldest}
            for source in self._large.keys() - {viewer.source for viewer in self._viewers.values()}:
                self._large.pop(source).close()

    def _join(self, feed: Feed, with_sound: bool) -> Viewer | None:
        if source := feed.assignment.viewing_source:
            if source not in self._large:
                self._large[source] = Reader(source, lambda frame, seconds: None, feed.assignment.key)
                self._large[source].effort.thrifty = True  # it is decoded only to learn its size
            if self._works(source):
                return Viewer(Playback(self._large[source].packet_buffer, with_sound), source)
        return Viewer(Playback(feed.packet_buffer, with_sound), None) if feed.packet_buffer else None

    def _works(self, source: Source) -> bool:
        return self._large[source].health(time.monotonic()).state in (StreamState.CONNECTING, StreamState.LIVE)
