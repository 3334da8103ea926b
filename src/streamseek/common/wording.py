"""What failed validation, in plain words that never repeat the value, which may hold a password."""

from collections.abc import Mapping
from typing import Any

# By pydantic's type of error, or else by its first word.
CAUSES = {
    "missing": "It is needed.",
    "greater_than": "It must be more than {gt:g}.",
    "greater_than_equal": "It must be at least {ge:g}.",
    "less_than": "It must be less than {lt:g}.",
    "less_than_equal": "It must be at most {le:g}.",
    "string_too_short": "It must have at least {min_length:,} characters.",
    "string_too_long": "It can have at most {max_length:,} characters.",
    "string_pattern_mismatch": "It holds a space, or another character that is not allowed.",
    "too_short": "It must have at least {min_length:,} entries.",
    "too_long": "It can have at most {max_length:,} entries.",
    "literal_error": "It must be {expected}.",
    "json_invalid": "It is not valid JSON.",
    "string": "It must be text.",
    "int": "It must be a whole number.",
    "float": "It must be a number.",
    "finite": "It must be a number.",
    "bool": "It must be true or false.",
    "tuple": "It must be a list.",
    "list": "It must be a list.",
    "dict": "It must be a table of names and values.",
    "model": "It must be a table of names and values.",
    "path": "It must be a path.",
}


def cause_of(error: Mapping[str, Any]) -> str:
    kind = error["type"]
    return CAUSES.get(kind, CAUSES.get(kind.partition("_")[0], "It cannot be used.")).format(**error.get("ctx", {}))
