"""CSV that a spreadsheet shows as it is meant."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime

# What starts a formula, at the start of a cell or after a semicolon, which some spreadsheets take for the separator.
FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")
NUMBER_OR_DATE = re.compile(r"[\d\s.,:/%+\-eE]*\d[\d\s.,:/%+\-eE]*")


def header_line(names: Iterable[str]) -> str:
    """With a byte order mark, without which Excel misreads letters beyond ASCII."""
    return "\N{ZERO WIDTH NO-BREAK SPACE}" + csv_line(names)


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it, or from turning "007" into 7."""
    return f"'{text}" if NUMBER_OR_DATE.fullmatch(text) else FORMULA.sub("'", text)


def local_date(date: float | None) -> str:
    return "" if date is None else datetime.fromtimestamp(date).astimezone().isoformat(" ", "seconds")


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
