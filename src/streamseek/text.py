"""Checks on the words that users give to things, and the wording of messages."""

import time
import unicodedata

from streamseek.errors import InvalidInput
from streamseek.limits import MAX_NAME_LENGTH, MAX_QUERY_LENGTH

TIME_FORMAT = "%Y-%m-%d %H:%M:%S"


def checked_name(name: str, what: str = "name") -> str:
    name = _checked(name.strip(), what, MAX_NAME_LENGTH)
    if {".", ".."} & set(name.split("/")):
        raise InvalidInput(f"A {what} cannot be or hold '.' or '..' as a part: no web address could carry it.")
    return name


def checked_query(text: str, what: str = "query") -> str:
    return _checked(" ".join(text.split()), what, MAX_QUERY_LENGTH)


def quoted(name: str) -> str:
    """For a message about an unknown name, which may be an address typed in its place."""
    return "by that address. Give its name" if ":/" in name else repr(name)


def local_time(date: float | None) -> str:
    return time.strftime(TIME_FORMAT, time.localtime(date))


def _checked(text: str, what: str, limit: int) -> str:
    if not text:
        raise InvalidInput(f"The {what} is empty.")
    if len(text) > limit:
        raise InvalidInput(f"The {what} is longer than {limit} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InvalidInput(f"The {what} holds a control character.")
    return text
