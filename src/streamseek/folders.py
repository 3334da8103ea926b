"""Where streamseek keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_folder(purpose: str) -> Path:
    return Path(os.environ.get("STREAMSEEK_CACHE_DIR") or platformdirs.user_cache_dir("streamseek"), purpose)
