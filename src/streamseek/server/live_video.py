"""One viewer's live video, which ends where a player could not go on."""

import uuid

from streamseek.common.errors import NotFound, StreamseekError
from streamseek.engine import Engine

FILE_START = b"ftyp"  # the type of an MP4's first box


class LiveVideo:
    def __init__(self, engine: Engine, stream: str, sound: bool = False) -> None:
        self._engine = engine
        self._stream = stream
        self._sound = sound
        self._viewer = uuid.uuid4().hex
        if (first := engine.video(stream, self._viewer, sound)) is None:
            raise NotFound(f"The stream {stream!r} has no video that can be remuxed. Use its pictures.")
        self._first = first
        self._has_begun = bool(first)

    def more(self) -> bytes | None:
        """What has come since the last call, or None at the end."""
        if self._first:
            first, self._first = self._first, b""
            return first
        try:
            piece = self._engine.video(self._stream, self._viewer, self._sound)
        except StreamseekError:
            return None
        # A viewer that the worker has forgotten is given a new file, whose times start at 0 again.
        if piece and self._has_begun and piece[4:8] == FILE_START:
            return None
        self._has_begun |= bool(piece)
        return piece
