"""How a stream is doing."""

from dataclasses import dataclass
from enum import StrEnum

from streamseek.ingest.lists import ChannelList


class StreamState(StrEnum):
    CONNECTING = "connecting"
    LIVE = "live"
    RECONNECTING = "reconnecting"
    ENDED = "ended"


@dataclass(frozen=True)
class StreamHealth:
    state: StreamState = StreamState.CONNECTING
    error: str | None = None
    reconnects: int = 0
    condition: str | None = None  # of a live picture: `black` or `frozen`
    channels: ChannelList | None = None  # what its address turned out to hold
