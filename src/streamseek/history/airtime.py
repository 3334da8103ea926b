"""How long each stream showed or said something."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from streamseek.common.spreadsheets import as_text, csv_line, header_line, local_date
from streamseek.history.past_segment import PastSegment

TEXTS = ("stream", "zone", "text", "text_from")
COLUMNS = ("stream", "start", "end", "seconds", "score", "zone", "text", "text_from")


@dataclass(frozen=True)
class StreamAirtime:
    stream: str
    seconds: float
    share: float  # of the period
    stretches: int


@dataclass(frozen=True)
class Airtime:
    since: float
    until: float
    streams: list[StreamAirtime]  # the longest first
    stretches: list[PastSegment]  # by stream, and then by time
    understood: str
    warnings: tuple[str, ...]

    def csv_lines(self) -> Iterator[str]:
        """A row for each stretch."""
        yield header_line(COLUMNS)
        for stretch in self.stretches:
            row: dict[str, Any] = vars(stretch) | {
                "seconds": round(stretch.end - stretch.start, 1),
                "score": round(stretch.score, 3),
            }
            row |= {name: as_text(row[name] or "") for name in TEXTS}
            row |= {name: local_date(row[name]) for name in ("start", "end")}
            yield csv_line(row[name] for name in COLUMNS)


def totals_of(stretches: list[PastSegment], streams: Iterable[str], period_seconds: float) -> list[StreamAirtime]:
    """These `streams` are listed even if they have none."""
    lengths: dict[str, list[float]] = {stream: [] for stream in streams}
    for stretch in stretches:
        lengths.setdefault(stretch.stream, []).append(stretch.end - stretch.start)
    totals = (
        StreamAirtime(stream, round(float(sum(own)), 1), round(sum(own) / period_seconds, 4), len(own))
        for stream, own in lengths.items()
    )
    return sorted(totals, key=lambda each: (-each.seconds, each.stream))
