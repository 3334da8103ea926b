"""A CSV of clips (`video,label`) or of segments (`video,label,start,end`)."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

from streamseek.common.errors import InvalidInput
from streamseek.common.user_files import read_text
from streamseek.research.datasets.dataset import Annotation

SEPARATORS = ",;\t|"
COLUMNS = ("video", "label", "start", "end", "group", "subset", "seconds")


def csv_labels(path: Path) -> Iterator[Annotation]:
    for line, row in _rows(path):
        place = f"{path}, line {line}"
        if not row["video"] or not row["label"]:
            raise InvalidInput(f"{place}: the {'label' if row['video'] else 'video'} is empty.")
        start, end, length = (seconds(row[n], place) if row.get(n) else None for n in ("start", "end", "seconds"))
        if (start is None) != (end is None) or (start or 0) > (math.inf if end is None else end):
            raise InvalidInput(f"{place}: a segment needs a start, and an end that is not before it.")
        group = row.get("group") or None
        subset = row.get("subset", "").lower() or None
        yield Annotation(
            row["video"], row["label"], start or 0, math.inf if end is None else end, group, subset, length
        )


def seconds(text: str, place: str) -> float:
    """Seconds with a decimal point or comma, or minutes and hours before colons."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InvalidInput(f"{place}: in {text!r} the comma could mark thousands or decimals. Use a point.")
    if not re.fullmatch(r"(\d+:){0,2}(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", text):
        raise InvalidInput(f"{place}: {text!r} is not a time in seconds.")
    return sum(float(part.replace(",", ".")) * 60**power for power, part in enumerate(reversed(text.split(":"))))


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The header is the first row that names `video` and `label`; that also settles the separator."""
    text = read_text(path)
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            continue
        headers = [at for at, (_, row) in enumerate(rows) if {"video", "label"} <= {cell.lower() for cell in row}]
        if not headers:
            continue
        names = [cell.lower() for cell in rows[headers[0]][1]]
        if repeated := [name for name in COLUMNS if names.count(name) > 1]:
            raise InvalidInput(f"{path} has two columns named {repeated[0]!r}.")
        for at, (line, row) in enumerate(rows):
            if at > headers[0] and at not in headers and any(row) and not row[0].startswith("# "):
                if any(row[len(names) :]):
                    raise InvalidInput(
                        f"{path}, line {line}: more cells than columns. Quote a cell with {separator!r}."
                    )
                yield line, dict(zip(names, row + [""] * len(names)))
        return
    raise InvalidInput(f"{path} has no header row that names the columns `video` and `label`.")
