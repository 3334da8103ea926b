"""Limits on input, each set above real use."""

from collections.abc import Sized

from streamseek.common.errors import TooLarge

MAX_NAME_LENGTH = 100
MAX_QUERY_LENGTH = 1000
MAX_URL_LENGTH = 8000
MAX_EXCLUSIONS = 16
MAX_QUERY_PARTS = 16  # phrases that "or", "and" and "not" join
MAX_TAGS = 32
MAX_ZONES = 16
MAX_HEADERS = 32
MAX_RECEIVERS = 16
MAX_WATCHES = 1000
MAX_VERDICTS = 100  # that teach one watch. Its oldest go
MAX_LISTENERS = 200
MAX_RESULTS = 1000
MAX_TIMELINES = 32
MAX_CHANNELS = 16
MAX_QUOTES = 100_000  # that one question about the past goes through
MAX_SCORED_MOMENTS = 2_000_000  # and the same of moments
MAX_UPLOAD_BYTES = 20_000_000
MAX_JSON_BYTES = 1_000_000
MAX_PIXELS = 50_000_000
MAX_WAITING_QUERIES = 64
MAX_RECORDING_HOURS = 25  # a day, with a change of clocks
MAX_CONVERTED_HOURS = 2


def at_most(limit: int, items: Sized, what: str) -> None:
    if len(items) > limit:
        raise TooLarge(f"There can be at most {limit:,} {what}.")
