"""Everything that can be set. Each name also works as STREAMSEEK_<NAME> in the environment."""

import difflib
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from streamseek.errors import InvalidInput

Checked = TypeVar("Checked", bound=BaseModel)
MemoryName = Literal["scene", "frame", "mean", "max", "window-mean", "window-max", "welling", "future"]


class Method(BaseModel, extra="forbid"):
    space: Literal["siglip", "concepts", "concept-scores"] = "siglip"
    words: Path | None = None
    memory: MemoryName = "scene"
    memory_seconds: float | None = Field(None, ge=0.5, le=120)
    weights: Path | None = None
    query_form: Literal["plain", "ambiguation"] = "plain"
    negatives: Path | None = None


class Settings(Method, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="STREAMSEEK_")

    host: str = "127.0.0.1"
    port: int = Field(8620, ge=0, le=65535)
    data_dir: Path | None = None


def checked(kind: type[Checked], /, **values: Any) -> Checked:
    """Build a model from the values that are not None. A mistake is one line, which never repeats a value."""
    try:
        return kind(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        if first["type"] != "extra_forbidden":
            raise InvalidInput(f"{place}: {first['msg'].removeprefix('Value error, ')}".removeprefix(": ")) from None
        nearest = difflib.get_close_matches(place.lower(), kind.model_fields, 1, 0.5)
        raise InvalidInput(
            f"There is no setting {place!r}.{f' Did you mean {nearest[0]!r}?' if nearest else ''}"
        ) from None
