"""The worker itself: feeds come in, the look policy chooses, and one encoder thread a core looks."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import av
import numpy as np

from streamseek.arrays import RowPool
from streamseek.looks.decoding_budget import thrifty_streams
from streamseek.looks.policy import LookPolicy
from streamseek.processors import lower_thread_priority, usable_cores
from streamseek.queries.calibration import judge_for
from streamseek.sources.pictures import smaller_jpeg
from streamseek.sources.reader import Health, State
from streamseek.sources.remux import clip
from streamseek.spaces.base import Space
from streamseek.worker.feed import Feed, Glimpse
from streamseek.worker.interface import Assignment, LookId, Looks, Report, WorkerLost
from streamseek.worker.viewers import Viewers

GATHER_SECONDS = 0.02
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
        self._encoder, self._cores, self._hardware_decoder = (
            space.image_encoder(),
            usable_cores(),
            space.hardware_decoder,
        )
        self._side, self._glance_side, self._upkeep_at = space.picture_side, space.glance_side, 0.0
        self._policy, self._rows = LookPolicy(can_glance=bool(space.glance_side)), RowPool()
        self._viewers, self._judge = Viewers(), judge_for(space)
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
        for job in (self._observe, *[self._look] * self._encoder.threads):
            threading.Thread(target=self._repeat, args=(job,), name=job.__name__, daemon=True).start()

    def assign(self, assignment: Assignment) -> None:
        with self._lock:
            if feed := self._feeds.get(assignment.key):
                self._drop_views(feed.assignment.zones.keys() - assignment.zones.keys())
                feed.assignment = assignment
            else:
                self._feeds[assignment.key] = Feed(assignment, self._glimpsed.set, self._hardware_decoder)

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
                stacked = np.stack(vectors)
                looks = Looks(
                    np.array(list(self._new_looks)), stacked, np.array(seconds), self._judge.things_in(stacked)
                )
            report = Report(now, looks, self._changed_doubts(), self._new_health, self._policy.cut_delay_seconds)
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
        """Show the policy every new glimpse, in batches."""
        self._glimpsed.wait(HEALTH_SECONDS)
        self._glimpsed.clear()
        with self._lock:
            now, feeds = time.monotonic(), list(self._feeds.values())
            if now >= self._upkeep_at:
                self._upkeep(feeds, now)
            while feeds := [feed for feed in feeds if feed.unobserved]:
                if views := [view for feed in feeds for view in self._views_in(feed, feed.unobserved.popleft())]:
                    rows = np.array([view.row for view in views])
                    sketches = np.stack([view.glimpse.sketches[view.key] for view in views])
                    self._policy.observe(rows, sketches, np.array([view.glimpse.seconds for view in views]))
                    if self._policy.doubts[rows].any():
                        self._news.set()
            self._choice.notify()
        time.sleep(GATHER_SECONDS)

    def _upkeep(self, feeds: list[Feed], now: float) -> None:
        self._upkeep_at = now + HEALTH_SECONDS
        costs = np.array([feed.effort.eager_cores for feed in feeds])
        for feed, thrifty in zip(feeds, thrifty_streams(costs, self._cores, self._policy.load(now)).tolist()):
            feed.effort.thrifty = thrifty
            self._is_live(feed)
        self._viewers.forget_idle()

    def _is_live(self, feed: Feed) -> bool:
        key, health = feed.assignment.key, feed.health()
        if health != self._health.get(key):
            self._health[key] = self._new_health[key] = health
            self._news.set()
            if health.state is not State.LIVE:
                self._drop_views({key, *feed.assignment.zones})
        return health.state is State.LIVE

    def _views_in(self, feed: Feed, glimpse: Glimpse) -> list[View]:
        keys = {feed.assignment.key, *feed.assignment.zones} & glimpse.sketches.keys() if self._is_live(feed) else ()
        views = [self._views.get(key) or self._add_view(key, feed, glimpse) for key in keys]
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
            started, jobs = time.monotonic(), list[tuple[View, Glimpse, int]]()
            while len(jobs) < self._encoder.batch_size and (choice := self._policy.choose(started)):
                view, self._looking_since[choice.row] = self._views_by_row[choice.row], started
                jobs.append((view, view.glimpse, (choice.glance and self._glance_side) or self._side))
            if not jobs:
                if not self._closed:
                    self._choice.wait()
                return
            self._choice.notify()  # there may be work for another thread too
        vectors = self._encoder.encode([v.feed.look_at(glimpse, v.key, self._side, side) for v, glimpse, side in jobs])
        with self._lock:
            now = time.monotonic()
            for (view, glimpse, _), vector in zip(jobs, vectors):
                del self._looking_since[view.row]
                self._policy.finish(view.row, vector, now, (now - started) / self._encoder.threads / len(jobs))
                if self._views.get(view.key) is view:
                    self._new_looks[view.key] = vector, glimpse.seconds
                else:
                    self._rows.give_back(view.row)
            self._news.set()

    def _changed_doubts(self) -> dict[int, float]:
        doubts, changed = self._policy.doubts.tolist(), {}
        for view in self._views.values():
            if (doubt := doubts[view.row]) != view.doubt:
                changed[view.key] = view.doubt = doubt
        return changed
