"""The worker itself: feeds come in, the look policy chooses, and one encoder thread a core looks."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import av
import numpy as np

from streamseek.arrays import RowPool
from streamseek.looks.policy import LookPolicy
from streamseek.processors import lower_thread_priority, usable_cores
from streamseek.sources.pictures import smaller_jpeg
from streamseek.sources.reader import Health, State
from streamseek.sources.remux import clip
from streamseek.spaces.base import Space
from streamseek.worker.feed import Feed, Glimpse
from streamseek.worker.interface import Assignment, LookId, Looks, Report, WorkerLost
from streamseek.worker.viewers import Viewers

GATHER_SECONDS = 0.025
HEALTH_SECONDS = 0.25
STUCK_SECONDS = 60.0


@dataclass
class View:
    key: int
    row: int
    feed: Feed
    glimpse: Glimpse  # the one that the policy saw last
    doubt: float = 0.0  # as last reported


class LocalWorker:
    def __init__(self, space: Space) -> None:
        self._encoder, self._side, self._threads = space.image_encoder(), space.picture_side, usable_cores()
        self._policy, self._rows = LookPolicy(), RowPool()
        self._viewers = Viewers()
        self._lock = threading.Lock()
        self._choice = threading.Condition(self._lock)
        self._glimpsed, self._news = threading.Event(), threading.Event()
        self._feeds: dict[int, Feed] = {}
        self._views: dict[int, View] = {}
        self._views_by_row: dict[int, View] = {}
        self._health: dict[int, Health] = {}
        self._new_health: dict[int, Health] = {}
        self._new_looks: dict[int, tuple[np.ndarray, float]] = {}
        self._looking_since: dict[int, float] = {}
        self._failure: str | None = None
        self._closed = False
        for job in (self._observe, *[self._look] * self._threads):
            threading.Thread(target=self._repeat, args=(job,), name=job.__name__, daemon=True).start()

    def assign(self, assignment: Assignment) -> None:
        with self._lock:
            if feed := self._feeds.get(assignment.key):
                self._drop_views(feed.assignment.zones.keys() - assignment.zones.keys())
                feed.assignment = assignment
            else:
                self._feeds[assignment.key] = Feed(assignment, self._glimpsed.set)

    def release(self, key: int) -> None:
        with self._lock:
            if feed := self._feeds.pop(key, None):
                feed.close()
                self._drop_views({key, *feed.assignment.zones})
                self._health.pop(key, None)

    def push(self, key: int, picture: np.ndarray) -> None:
        if feed := self._feeds.get(key):
            feed.receive(av.VideoFrame.from_ndarray(picture, "rgb24"), time.monotonic())

    def report(self, wait_seconds: float) -> Report:
        self._news.wait(wait_seconds)
        with self._lock:
            self._news.clear()
            now = time.monotonic()
            if self._failure or now - min(self._looking_since.values(), default=now) > STUCK_SECONDS:
                raise WorkerLost(self._failure or "The encoder has stopped answering.")
            looks = None
            if self._new_looks:
                vectors, seconds = zip(*self._new_looks.values())
                looks = Looks(np.array(list(self._new_looks)), np.stack(vectors), np.array(seconds))
            report = Report(now, looks, self._changed_doubts(), self._new_health)
            self._new_looks, self._new_health = {}, {}
            return report

    def pictures(self, keys: Sequence[int], longest_side: int) -> dict[int, bytes]:
        feeds = {key: feed for key in keys if (feed := self._feeds.get(key))}
        return {key: picture for key, feed in feeds.items() if (picture := feed.viewer_picture(longest_side))}

    def look_pictures(self, looks: Sequence[LookId], longest_side: int) -> dict[LookId, bytes]:
        held = {look: view.feed.look_picture(look) for look in looks if (view := self._views.get(look[0]))}
        return {look: smaller_jpeg(picture, longest_side) for look, picture in held.items() if picture}

    def clip(self, key: int, seconds: float) -> bytes | None:
        feed = self._feeds.get(key)
        return clip(feed.tape, time.monotonic() - seconds) if feed and feed.tape else None

    def video(self, key: int, viewer: str) -> bytes | None:
        feed = self._feeds.get(key)
        return self._viewers.more(viewer, feed) if feed else None

    def encode(self, picture: np.ndarray) -> np.ndarray:
        return self._encoder.encode([picture])[0]

    def close(self) -> None:
        for key in list(self._feeds):
            self.release(key)
        with self._lock:
            self._closed = True
            self._choice.notify_all()

    def _repeat(self, job: Callable[[], None]) -> None:
        if job == self._look:
            lower_thread_priority(8)
        try:
            while not self._closed:
                job()
        except Exception as error:
            self._failure = f"The encoder failed: {error!r}"
            self._news.set()

    def _observe(self) -> None:
        """Show the policy every new glimpse, in one batch."""
        self._glimpsed.wait(HEALTH_SECONDS)
        self._glimpsed.clear()
        with self._lock:
            views = [view for feed in self._feeds.values() for view in self._refresh(feed)]
            if views:
                rows = np.array([view.row for view in views])
                sketches = np.stack([view.glimpse.sketches[view.key] for view in views])
                self._policy.observe(rows, sketches, np.array([view.glimpse.seconds for view in views]))
                self._choice.notify_all()
                if self._policy.doubts[rows].any():
                    self._news.set()
        self._viewers.forget_idle()
        time.sleep(GATHER_SECONDS)

    def _refresh(self, feed: Feed) -> list[View]:
        """The feed's views that the policy has yet to see in their newest glimpse."""
        key, zones, health, glimpse = feed.assignment.key, feed.assignment.zones, feed.health(), feed.glimpse
        if health != self._health.get(key):
            self._health[key] = self._new_health[key] = health
            self._news.set()
            if health.state is not State.LIVE:
                self._drop_views({key, *zones})
        if (
            health.state is not State.LIVE
            or not glimpse
            or (key in self._views and self._views[key].glimpse is glimpse)
        ):
            return []
        views = [
            self._views.get(view) or self._add_view(view, feed, glimpse)
            for view in {key, *zones} & glimpse.sketches.keys()
        ]
        for view in views:
            view.glimpse = glimpse
        return views

    def _add_view(self, key: int, feed: Feed, glimpse: Glimpse) -> View:
        view = View(key, self._rows.take(), feed, glimpse)
        self._views[key] = self._views_by_row[view.row] = view
        return view

    def _drop_views(self, keys: set[int]) -> None:
        for view in [self._views.pop(key) for key in keys if key in self._views]:
            del self._views_by_row[view.row]
            self._new_looks.pop(view.key, None)
            self._policy.forget(view.row)
            if view.row not in self._looking_since:
                self._rows.give_back(view.row)

    def _look(self) -> None:
        with self._lock:
            started = time.monotonic()
            if (row := self._policy.choose(started)) is None:
                if not self._closed:
                    self._choice.wait()
                return
            view = self._views_by_row[row]
            glimpse, self._looking_since[row] = view.glimpse, started
        vector = self.encode(view.feed.look_at(glimpse, view.key, self._side))
        with self._lock:
            now = time.monotonic()
            del self._looking_since[row]
            self._policy.finish(row, vector, now, (now - started) / self._threads)
            if self._views.get(view.key) is view:
                self._new_looks[view.key] = vector, glimpse.seconds
                self._news.set()
            else:
                self._rows.give_back(row)

    def _changed_doubts(self) -> dict[int, float]:
        doubts, changed = self._policy.doubts.tolist(), {}
        for view in self._views.values():
            if (doubt := doubts[view.row]) != view.doubt:
                changed[view.key] = view.doubt = doubt
        return changed
