"""Times as people give them."""

import math
import re
from datetime import datetime, timedelta

from streamseek.common.errors import InvalidInput

DAY_SECONDS = 86_400
When = str | float | datetime | timedelta | None
UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY_SECONDS, "w": 7 * DAY_SECONDS}
SPAN = r"(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?![a-z]) ?"
EARLIEST_DATE = 1e9  # a smaller number is seconds ago


def span_of(since: When, until: When, now: float) -> tuple[float, float]:
    dates = date_of(since, now, -math.inf), date_of(until, now, math.inf)
    if dates[0] > dates[1]:
        raise InvalidInput("`since` lies after `until`.")
    return dates


def is_fixed(when: When) -> bool:
    """Whether it names a date, and not a time ago."""
    return date_of(when, 0, 0) == date_of(when, 1, 1)


def date_of(when: When, now: float, default: float) -> float:
    """`2h` or `1h30m` ago, a time today, an ISO date (local by default), seconds since 1970, or seconds ago."""
    if when is None or when == "":
        return default
    if isinstance(when, datetime):
        return when.timestamp()
    text = str(when.total_seconds() if isinstance(when, timedelta) else when).strip()
    if re.fullmatch(r"\d+(\.\d*)?", text):
        return float(text) if float(text) >= EARLIEST_DATE else now - float(text)
    if re.fullmatch(f"({SPAN})+", text.lower()):
        return now - sum(float(count) * UNITS[unit[0]] for count, unit in re.findall(SPAN, text.lower()))
    try:
        if time_of_day := re.fullmatch(r"(\d\d?):(\d\d)(?::(\d\d))?", text):
            hour, minute, second = (int(part or 0) for part in time_of_day.groups())
            return (
                datetime.fromtimestamp(now).replace(hour=hour, minute=minute, second=second, microsecond=0).timestamp()
            )
        return datetime.fromisoformat(text).timestamp()
    except ValueError, OverflowError, OSError:
        raise InvalidInput(
            f"{text[:40]!r} is not a time. Write 90s, 30m, 2h, 7d, 18:00, or a date such as 2027-01-31T18:00."
        ) from None
