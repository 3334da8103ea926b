"""What one attempt to connect may do, and what the attempts before it have learnt."""

import threading
from dataclasses import dataclass, field

from streamseek.ingest.connection import SILENCE_SECONDS


@dataclass
class Hints:
    """Kept for a source from one connection to the next."""

    needs_web_client: bool = False  # it is HLS or pictures, which FFmpeg is not given to fetch
    is_sloppy: bool = False  # its replies break the rules of HTTP, so FFmpeg fetches its pictures after all
    last_segment: int | None = None  # of HLS. A stalled playlist still offers it, and it must not play again


@dataclass(frozen=True)
class Attempt:
    timeout_seconds: float = SILENCE_SECONDS
    hints: Hints = field(default_factory=Hints)
    follow_programmes: bool = False  # pass MPEG-TS through Python, which costs time but survives any splice
    stopped: threading.Event = field(default_factory=threading.Event)
