"""Alerts as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from streamseek.alerts.events import with_links
from streamseek.alerts.table import Alert

TEXTS = ("watch", "kind", "query", "matched", "stream", "zone", "verdict")
COLUMNS = ("started_at", "ended_at", *TEXTS, "score", "dismissed", "id", "picture_url", "clip_url")
# What starts a formula, at the start of a cell or after a semicolon, which some spreadsheets take for the separator.
FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")
NUMBER_OR_DATE = re.compile(r"[\d\s.,:/%+\-eE]*\d[\d\s.,:/%+\-eE]*")


def csv_lines(alerts: Iterable[Alert], public_url: str | None) -> Iterator[str]:
    """The first has a byte order mark, without which Excel misreads letters beyond ASCII."""
    yield "\N{ZERO WIDTH NO-BREAK SPACE}" + _line(COLUMNS)
    for alert in alerts:
        row = with_links(vars(alert), public_url)
        row |= {name: as_text(row[name] or "") for name in TEXTS}
        row |= {name: _local_date(row[name]) for name in ("started_at", "ended_at")}
        row |= {"score": round(alert.score, 3), "dismissed": "yes" if alert.dismissed else "no"}
        yield _line(row[name] for name in COLUMNS)


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it, or from turning "007" into 7."""
    return f"'{text}" if NUMBER_OR_DATE.fullmatch(text) else FORMULA.sub("'", text)


def _local_date(date: float | None) -> str:
    return "" if date is None else datetime.fromtimestamp(date).astimezone().isoformat(" ", "seconds")


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
