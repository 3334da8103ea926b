"""The one object that Python users, the server and the command line all drive."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any, Self, Unpack

from streamseek.engine.past import Preview
from streamseek.engine.questions import FILTERS, Criteria, ImageInput, refuse_unknown, selection_of
from streamseek.engine.ranking import Follower, Results, Switch, rank
from streamseek.engine.runtime import Runtime
from streamseek.engine.status import Status, status_of
from streamseek.engine.streams import StreamInfo
from streamseek.engine.watches import WatchInfo, question_of
from streamseek.errors import InvalidInput
from streamseek.history.search import PastSegment
from streamseek.history.times import When, span_of
from streamseek.limits import MAX_RESULTS
from streamseek.queries.probes import Probes
from streamseek.settings import Settings, checked
from streamseek.sources.health import State
from streamseek.sources.pictures import Picture, as_rgb
from streamseek.spaces.base import Space
from streamseek.specs import StreamSpec, WatchRule, WatchSpec
from streamseek.store.alerts import Alert, AlertFilter
from streamseek.store.files import Media
from streamseek.worker.interface import Worker

FOLLOW_SECONDS = 0.05
EXAMPLE_OPTIONS = ("image", "example", "like")


class Engine:
    """Watches streams and answers questions about them. Safe to call from any thread.

    Options are the fields of `Settings`. Without a `data_dir`, nothing outlives the engine.
    With `wait=False` the model loads in the background, and `status` tells how far it is.
    `worker` starts something else in place of the usual ingest and encoding.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        wait: bool = True,
        worker: Callable[[Space], Worker] | None = None,
        **options: Any,
    ) -> None:
        self.settings = settings or checked(Settings, **options)
        self._runtime = runtime = Runtime(self.settings, worker)
        try:
            if wait and runtime.loaded.wait() and runtime.failure:
                raise runtime.failure
        except BaseException:
            self.close()
            raise

    # Streams

    def add_stream(
        self, name: str, url: str | os.PathLike[str] | None = None, *, confined: bool = False, **options: Any
    ) -> StreamInfo:
        """Returns at once and connects in the background. Without a `url`, feed the stream with `push`.

        Options are `tags`, `zones`, `headers` and `view_url`. Set `confined` for a source that comes from
        someone else: it may then name no file outside `media_dir`.
        """
        spec = checked(StreamSpec, name=name, url=os.fspath(url) if isinstance(url, os.PathLike) else url, **options)
        return self._runtime.streams.add(spec, confined)

    def edit_stream(self, name: str, /, *, confined: bool = False, **changes: Any) -> StreamInfo:
        if isinstance(changes.get("url"), os.PathLike):
            changes["url"] = os.fspath(changes["url"])
        return self._runtime.streams.edit(name, changes, confined)

    def remove_stream(self, name: str) -> None:
        """Its history and alerts stay."""
        self._runtime.streams.remove(name)

    def streams(self) -> list[StreamInfo]:
        return [self._runtime.streams.describe(stream) for stream in self._runtime.table.streams()]

    def push(self, name: str, picture: Picture) -> None:
        """Give a stream its newest frame. The engine chooses which frames to look at."""
        assignment = self._runtime.table.named(name).assignment
        if assignment.source:
            raise InvalidInput(f"The stream {name!r} reads its own source, so frames cannot be pushed to it.")
        self._runtime.supervisor.worker.push(assignment.key, as_rgb(picture))

    def wait_for_streams(self, timeout_seconds: float = 30) -> None:
        """Block until every stream is live or has an error, or the time is up."""
        deadline = time.monotonic() + timeout_seconds
        while time.monotonic() < deadline and any(stream.state is State.CONNECTING for stream in self.streams()):
            time.sleep(0.02)

    def picture(self, name: str, longest_side: int = 480) -> bytes:
        """The stream's newest frame as a JPEG."""
        return self._runtime.supervisor.picture(self._runtime.table.named(name), longest_side)

    def pictures(self, names: Iterable[str], longest_side: int = 320) -> dict[str, bytes]:
        """The same for many streams in one call, leaving out those that have none."""
        table = self._runtime.table
        keys = {table.named(name).assignment.key: name for name in names if name in table}
        found = self._runtime.supervisor.worker.pictures(list(keys), longest_side)
        return {keys[key]: picture for key, picture in found.items()}

    def video(self, name: str, viewer: str) -> bytes | None:
        """The next piece of live fragmented MP4 for a `viewer`, which is any unique text. None at the end."""
        return self._runtime.supervisor.worker.video(self._runtime.table.named(name).assignment.key, viewer)

    # Now

    def search(self, query: str | None = None, limit: int | None = None, **criteria: Unpack[Criteria]) -> Results:
        """The live streams, best first."""
        question = self._runtime.questions.ask(query, criteria)
        snapshot = self._runtime.table.snapshot(Probes([question.probe]))
        if like := criteria.get("like"):
            snapshot.scores[snapshot.layout.owners == snapshot.layout.rows.get(like)] = -1
        results = rank(snapshot, snapshot.scores[:, 0], question.selection, _checked_limit(limit))
        results.unknown_words, results.partial = question.probe.unknown_words, bool(self._runtime.supervisor.problem)
        return results

    def unusual(self, limit: int | None = None, **filters: Iterable[str]) -> Results:
        """The live streams by how far they are from what each has taught the engine to expect."""
        refuse_unknown(filters, FILTERS)
        snapshot = self._runtime.table.snapshot()
        results = rank(snapshot, snapshot.rows["surprise"], selection_of(**filters), _checked_limit(limit))
        results.partial = bool(self._runtime.supervisor.problem)
        return results

    def follow(self, query: str | None = None, **criteria: Unpack[Criteria]) -> Iterator[Switch]:
        """The stream to show: at once, and then at each switch, until the engine closes."""
        follower, closed = self.follower(query, **criteria), self._runtime.closed

        def switches() -> Iterator[Switch]:
            while not closed.is_set():
                if follower.is_stale and (switch := follower.poll()):
                    yield switch
                closed.wait(FOLLOW_SECONDS)

        return switches()

    def follower(self, query: str | None = None, **criteria: Unpack[Criteria]) -> Follower:
        """`follow` for callers with their own loop: `poll` never waits."""
        question = self._runtime.questions.ask(query, criteria)
        question.selection.require_known(self._runtime.table.streams())
        return Follower(self._runtime.table, question)

    def add_example(self, image: ImageInput) -> str:
        """Encode a picture once, for use as `example=` in many calls."""
        return self._runtime.questions.add_example(image)

    # The past

    def history(
        self,
        query: str | None = None,
        since: When = None,
        until: When = None,
        limit: int = 20,
        **criteria: Unpack[Criteria],
    ) -> list[PastSegment]:
        """Past stretches, best first. Times are such as "2h" (ago), a date, or seconds since 1970."""
        limit = min(_checked_limit(limit) or MAX_RESULTS, MAX_RESULTS)
        return self._runtime.past.search(self._runtime.questions.ask(query, criteria), since, until, limit)

    def moment_picture(self, moment: int) -> bytes:
        if not isinstance(moment, Integral):
            raise InvalidInput("Give the number that is a segment's `moment`.")
        return self._runtime.past.store.picture(int(moment))

    # Watches

    def add_watch(self, name: str, query: str | None = None, **options: Any) -> WatchInfo:
        """Options are the fields of `WatchSpec`, and an `image`, `example` or `like`."""
        image = self._example_picture(options)
        spec = checked(WatchSpec, name=name, query=query, **options)
        self._runtime.alerting.watches.add(self._runtime.questions, spec, image)
        return self._runtime.alerting.describe(spec.name)[0]

    def edit_watch(self, name: str, /, **changes: Any) -> WatchInfo:
        self._runtime.alerting.edit(self._runtime.questions, name, changes)
        return self._runtime.alerting.describe(name)[0]

    def remove_watch(self, name: str) -> None:
        """Its alerts stay."""
        self._runtime.alerting.remove(name)

    def watches(self) -> list[WatchInfo]:
        return self._runtime.alerting.describe()

    def preview_watch(self, query: str | None = None, since: When = None, **options: Any) -> Preview:
        """How often such a watch would have fired, going by the stored history."""
        image = self._example_picture(options)
        rule = checked(WatchRule, query=query, **options)
        if not rule.has_query:
            raise InvalidInput("Only a watch with a query can be previewed: history holds what streams showed.")
        return self._runtime.past.preview(question_of(self._runtime.questions, rule, image), rule, since)

    def alerts(
        self,
        limit: int = 100,
        before: str | None = None,
        watch: str | None = None,
        stream: str | None = None,
        since: When = None,
        until: When = None,
    ) -> list[Alert]:
        """Newest first. For the next page, pass the last alert's id as `before`."""
        if before is not None and not re.fullmatch("[0-9a-f]{32}", str(before)):
            raise InvalidInput("`before` takes the id of an alert.")
        if not all(isinstance(name, str | None) for name in (watch, stream)):
            raise InvalidInput("`watch` and `stream` each take one name.")
        wanted = AlertFilter(before, watch, stream, *span_of(since, until, self._runtime.clock.now()))
        return self._runtime.alerting.alerts(_checked_limit(limit) or MAX_RESULTS, wanted)

    def alert_media(self, alert: str, kind: Media) -> bytes:
        """An alert's "picture" as a JPEG, or its "clip" as an MP4 file."""
        if not isinstance(alert, str) or kind not in ("picture", "clip"):
            raise InvalidInput('Give the id of an alert, and "picture" or "clip".')
        return self._runtime.alerting.media.read(alert, kind)

    # The engine itself

    @property
    def failure(self) -> Exception | None:
        """Why an engine started with `wait=False` will never be ready."""
        return self._runtime.failure

    def status(self) -> Status:
        return status_of(self._runtime)

    def close(self) -> None:
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _example_picture(self, options: dict[str, Any]) -> bytes | None:
        return self._runtime.questions.example_picture({name: options.pop(name, None) for name in EXAMPLE_OPTIONS})  # type: ignore[arg-type]


def _checked_limit(limit: int | None) -> int | None:
    if limit is not None and not (isinstance(limit, Integral) and limit >= 1):
        raise InvalidInput("The limit must be a whole number, and at least 1.")
    return None if limit is None else min(int(limit), sys.maxsize)
