"""Renaming and erasing, which reach into every feature."""

import math
from dataclasses import dataclass

from streamseek.alerts.alerting import Alerting
from streamseek.alerts.table import AlertFilter
from streamseek.alerts.watches import WatchInfo
from streamseek.common.errors import InvalidInput
from streamseek.history.history import History
from streamseek.history.playback import Playback
from streamseek.history.recordings import Recordings
from streamseek.store.database import Database
from streamseek.store.media import MediaStore
from streamseek.store.names import rename_everywhere
from streamseek.store.records import Body
from streamseek.streams.registry import Registry
from streamseek.streams.streams import StreamInfo, Streams


@dataclass(frozen=True)
class Erased:
    alerts: int
    verdicts: int
    moments: int
    recorded_seconds: float  # on the nodes that are there now. Others delete theirs when they are back


@dataclass(frozen=True)
class Housekeeping:
    database: Database
    media: MediaStore
    registry: Registry
    streams: Streams
    alerting: Alerting
    history: History
    recordings: Recordings
    playback: Playback

    def edit_stream(self, name: str, changes: Body, confined: bool) -> StreamInfo:
        with self.recordings.lock:
            info = self.streams.edit(name, changes, confined)
            if info.name == name:
                return info
            self.recordings.reload()
        self.history.save_now()
        self._finish_renaming("stream", name, info.name)
        self.history.reindex()
        for watch in list(self.alerting.watches.specs.values()):
            if name in watch.streams:
                streams = [info.name if each == name else each for each in watch.streams]
                self.alerting.watches.edit(watch.name, {"streams": streams})
        return info

    def edit_watch(self, name: str, changes: Body) -> WatchInfo:
        spec = self.alerting.watches.edit(name, changes)
        if spec.name != name:
            self._finish_renaming("watch", name, spec.name)
        self.alerting.sender.retry_now()
        return self.alerting.describe(spec.name)[0]

    def require_stream(self, stream: str | None) -> None:
        """One that is there now, or that anything is stored of."""
        if stream is not None and not (
            isinstance(stream, str)
            and (self.recordings.has(stream) or self.history.has(stream) or self.alerting.has(stream=stream))
        ):
            self.registry.named(stream)

    def erase(self, stream: str | None, since: float, until: float) -> Erased:
        if stream is None and since == -math.inf and until == math.inf:
            raise InvalidInput("Say what to erase: a stream, a stretch of time, or both.")
        recorded_seconds = self.recordings.erase(stream, since, until)
        self.playback.forget()
        erased = Erased(
            alerts=self.alerting.log.delete(AlertFilter(stream=stream, since=since, until=until)),
            verdicts=self.alerting.judging.erase(stream, since, until),
            moments=self.history.erase(stream, since, until),
            recorded_seconds=recorded_seconds,
        )
        self.media.remove_discarded()
        return erased

    def _finish_renaming(self, kind: str, old: str, new: str) -> None:
        """The store has the new name already, but not in what was on its way there."""
        self.alerting.log.rename(kind, old, new)
        self.database.write_urgently(lambda writer: rename_everywhere(writer, kind, old, new))
