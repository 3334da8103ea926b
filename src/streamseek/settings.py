"""Everything that can be set. Each name also works as STREAMSEEK_<NAME> in the environment."""

from pathlib import Path
from typing import Literal

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="STREAMSEEK_", frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8620, ge=0, le=65535)
    data_dir: Path | None = None
    memory: Literal["scene", "frame"] = "scene"
