"""Who is playing which stream, and the large streams that are open only for them."""

import threading
import time
from dataclasses import dataclass

import av

from streamseek.ingest.address import Source
from streamseek.ingest.health import StreamState
from streamseek.ingest.reader import Reader
from streamseek.ingest.remux import Playback
from streamseek.worker.feed import Feed

IDLE_SECONDS = 10.0  # a viewer that has not asked for this long is forgotten


@dataclass
class Viewer:
    playback: Playback
    source: Source | None  # the large stream, if it plays one
    asked_at: float = 0.0


class Viewers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._viewers: dict[str, Viewer] = {}
        self._large: dict[Source, Reader] = {}

    def more(self, name: str, feed: Feed) -> bytes | None:
        with self._lock:
            if not (viewer := self._viewers.get(name) or self._join(feed)):
                return None
            self._viewers[name] = viewer
            viewer.asked_at = time.monotonic()
            if viewer.source and not self._works(viewer.source):
                return None
        try:
            return viewer.playback.more()
        except av.FFmpegError:
            return None

    def forget_idle(self) -> None:
        with self._lock:
            oldest = time.monotonic() - IDLE_SECONDS
            self._viewers = {name: viewer for name, viewer in self._viewers.items() if viewer.asked_at > oldest}
            for source in self._large.keys() - {viewer.source for viewer in self._viewers.values()}:
                self._large.pop(source).close()

    def _join(self, feed: Feed) -> Viewer | None:
        if source := feed.assignment.viewing_source:
            if source not in self._large:
                self._large[source] = Reader(source, lambda frame, seconds: None, feed.assignment.key)
                self._large[source].effort.thrifty = True  # it is decoded only to learn its size
            if self._works(source):
                return Viewer(Playback(self._large[source].packet_buffer), source)
        return Viewer(Playback(feed.packet_buffer), None) if feed.packet_buffer else None

    def _works(self, source: Source) -> bool:
        return self._large[source].health(time.monotonic()).state in (StreamState.CONNECTING, StreamState.LIVE)
