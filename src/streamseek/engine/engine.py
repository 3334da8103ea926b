"""The one object that Python users, the server and the command line all drive."""

import os
import threading
import time
from typing import Any, Self

from streamseek.engine.streams import Result, StreamInfo, StreamTable
from streamseek.engine.supervisor import Supervisor
from streamseek.errors import InvalidInput, Unavailable
from streamseek.methods import Pipeline
from streamseek.queries.probes import Probes
from streamseek.queries.query import Query
from streamseek.settings import Settings, checked
from streamseek.sources.address import parse_source, require_present
from streamseek.sources.pictures import Picture, as_rgb
from streamseek.sources.reader import State
from streamseek.spaces.progress_bar import prepare_with_bar
from streamseek.text import checked_name
from streamseek.worker.process import ProcessWorker


class Engine:
    """Watches streams and ranks them by what they show now. Safe to call from any thread."""

    def __init__(self, settings: Settings | None = None, **options: Any) -> None:
        self.settings = settings or checked(Settings, **options)
        self._pipeline = Pipeline(self.settings)
        space = self._pipeline.space
        prepare_with_bar(space)
        self._table = StreamTable(self._pipeline.board())
        self._supervisor = Supervisor(lambda: ProcessWorker(space), self._table.apply, self._table.lose)
        self._supervisor.start()
        self._compiler = self._pipeline.compiler
        self._supervisor.wait_until_started()
        self._editing = threading.Lock()

    def add_stream(self, name: str, url: str | os.PathLike[str] | None = None) -> StreamInfo:
        """Returns at once and connects in the background. Without a `url`, feed the stream with `push`."""
        name, source = checked_name(name), None if url is None else parse_source(os.fspath(url))
        if source:
            require_present(source)
        with self._editing:
            self._supervisor.assign(self._table.add(name, source))
            return self._table.describe(name)[0]

    def remove_stream(self, name: str) -> None:
        with self._editing:
            self._supervisor.release(self._table.remove(name))

    def streams(self) -> list[StreamInfo]:
        return self._table.describe()

    def push(self, name: str, picture: Picture) -> None:
        """Give a stream its newest frame. The engine chooses which frames to look at."""
        assignment = self._table.named(name).assignment
        if assignment.source:
            raise InvalidInput(f"The stream {name!r} reads its own source, so frames cannot be pushed to it.")
        self._supervisor.worker.push(assignment.key, as_rgb(picture))

    def wait_for_streams(self, timeout_seconds: float = 30) -> None:
        """Block until every stream is live or has an error, or the time is up."""
        deadline = time.monotonic() + timeout_seconds
        while time.monotonic() < deadline and any(s.state is State.CONNECTING for s in self.streams()):
            time.sleep(0.02)

    def search(self, query: str, limit: int | None = None) -> list[Result]:
        """The live streams, best first."""
        return self._table.rank(Probes([self._compiler.compile(Query(query))]), limit)

    def picture(self, name: str, longest_side: int = 480) -> bytes:
        """The stream's newest frame as a JPEG."""
        key = self._table.named(name).assignment.key
        if picture := self._supervisor.worker.pictures([key], longest_side).get(key):
            return picture
        raise Unavailable(f"The stream {name!r} has shown no picture yet.")

    def close(self) -> None:
        self._supervisor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
