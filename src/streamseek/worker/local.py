"""The worker itself: feeds come in, the look policy chooses, and one encoder thread a core looks."""

import threading
import time
from collections.abc import Callable, Sequence

import av
import numpy as np

from streamseek.looks.decoding_budget import thrifty_streams
from streamseek.processors import lower_thread_priority, usable_cores
from streamseek.queries.calibration import judge_for
from streamseek.sources.hardware import shared_device
from streamseek.sources.health import Health, State
from streamseek.sources.pictures import smaller_jpeg
from streamseek.sources.remux import Segment, segments
from streamseek.spaces.base import Space
from streamseek.worker.agenda import Agenda, Job
from streamseek.worker.feed import KEPT_GLIMPSES, Feed
from streamseek.worker.interface import Assignment, LookId, Looks, Report, WorkerLost
from streamseek.worker.viewers import Viewers

GATHER_SECONDS = 0.04
HEALTH_SECONDS = 0.25
STUCK_SECONDS = 60.0


class LocalWorker:
    def __init__(self, space: Space) -> None:
        if space.hardware_decoder:
            shared_device(space.hardware_decoder)
        self._space, self._encoder, self._cores = space, space.image_encoder(), usable_cores()
        self._agenda, self._upkeep_at = Agenda(can_glance=bool(space.glance_side)), 0.0
        self._viewers, self._judge = Viewers(), judge_for(space)
        self._lock = threading.Lock()
        self._choice = threading.Condition(self._lock)
        self._glimpsed, self._news = threading.Event(), threading.Event()
        self._feeds: dict[int, Feed] = {}
        self._health: dict[int, Health] = {}
        self._new_health: dict[int, Health] = {}
        self._failure: str | None = None
        self._closed = False
        for job in (self._observe, *[self._look] * self._encoder.threads):
            threading.Thread(target=self._repeat, args=(job,), name=job.__name__, daemon=True).start()

    def assign(self, assignment: Assignment) -> None:
        with self._lock:
            if feed := self._feeds.get(assignment.key):
                self._agenda.drop(feed.assignment.views - assignment.views)
                feed.assignment = assignment
            else:
                self._feeds[assignment.key] = Feed(assignment, self._glimpsed.set, self._space.hardware_decoder)

    def release(self, key: int) -> None:
        with self._lock:
            if feed := self._feeds.pop(key, None):
                feed.close()
                self._agenda.drop(feed.assignment.views)
                self._health.pop(key, None)

    def push(self, key: int, picture: np.ndarray) -> None:
        if feed := self._feeds.get(key):
            feed.receive(av.VideoFrame.from_ndarray(picture, "rgb24"), time.monotonic())

    def report(self, wait_seconds: float) -> Report:
        self._news.wait(wait_seconds)
        with self._lock:
            self._news.clear()
            now = time.monotonic()
            if self._failure or self._agenda.longest_wait(now) > STUCK_SECONDS:
                raise WorkerLost(self._failure or "The encoder has stopped answering.")
            taken, doubts = self._agenda.take_looks(), self._agenda.take_doubts()
            health, self._new_health = self._new_health, {}
        looks = None
        if taken:
            vectors, seconds, blind = map(np.array, zip(*taken.values()))
            looks = Looks(np.array(list(taken)), vectors, seconds, self._judge.things_in(vectors), blind)
        return Report(time.monotonic(), looks, doubts, health, self._agenda.policy.cut_delay_seconds)

    def pictures(self, keys: Sequence[int], longest_side: int) -> dict[int, bytes]:
        feeds = {key: feed for key in keys if (feed := self._feeds.get(key))}
        return {key: picture for key, feed in feeds.items() if (picture := feed.viewer_picture(longest_side))}

    def look_pictures(self, looks: Sequence[LookId], longest_side: int) -> dict[LookId, bytes]:
        held = {look: view.feed.look_picture(look) for look in looks if (view := self._agenda.views.get(look[0]))}
        return {look: smaller_jpeg(picture, longest_side) for look, picture in held.items() if picture}

    def segments(self, key: int, start_age_seconds: float, end_age_seconds: float) -> list[Segment]:
        feed, now = self._feeds.get(key), time.monotonic()
        return segments(feed.tape, now - start_age_seconds, now - end_age_seconds, now) if feed and feed.tape else []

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
            for _ in range(KEPT_GLIMPSES):  # and no more, or an overloaded machine would never leave the lock
                glimpses = [(feed, feed.unobserved.popleft()) for feed in feeds if feed.unobserved]
                if self._agenda.observe(pair for pair in glimpses if self._is_live(pair[0])):
                    self._news.set()
            self._choice.notify()
        time.sleep(GATHER_SECONDS)

    def _upkeep(self, feeds: list[Feed], now: float) -> None:
        self._upkeep_at = now + HEALTH_SECONDS
        costs = np.array([feed.effort.eager_cores for feed in feeds])
        load, spared = self._agenda.policy.load.share(now), self._agenda.spared(now)
        for feed, thrifty in zip(feeds, thrifty_streams(costs, self._cores, load).tolist()):
            feed.effort.thrifty, feed.effort.calm = thrifty, feed.assignment.key in spared
            self._is_live(feed)
        self._viewers.forget_idle()

    def _is_live(self, feed: Feed) -> bool:
        key, health = feed.assignment.key, feed.health()
        if health != self._health.get(key):
            self._health[key] = self._new_health[key] = health
            self._news.set()
            if health.state is not State.LIVE:
                self._agenda.drop(feed.assignment.views)
        return health.state is State.LIVE

    def _look(self) -> None:
        with self._lock:
            started = time.monotonic()
            if not (jobs := self._agenda.begin(self._encoder.batch_size, started)):
                if not self._closed:
                    self._choice.wait()
                return
            self._choice.notify()  # there may be work for another thread too
        vectors = self._encoder.encode([*map(self._picture_for, jobs)])
        with self._lock:
            now = time.monotonic()
            for job, vector in zip(jobs, vectors):
                self._agenda.finish(job, vector, now, (now - started) / self._encoder.threads / len(jobs))
            self._news.set()

    def _picture_for(self, job: Job) -> np.ndarray:
        side, glance_side = self._space.picture_side, self._space.glance_side
        return job.view.feed.look_at(job.glimpse, job.view.key, side, (job.glance and glance_side) or side)
