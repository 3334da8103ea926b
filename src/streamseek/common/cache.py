"""What streamseek keeps on disk because it is slow to make again. All of it may be deleted."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import platformdirs

from streamseek.common.errors import InvalidInput


def cache_folder(purpose: str) -> Path:
    return Path(os.environ.get("STREAMSEEK_CACHE_DIR") or platformdirs.user_cache_dir("streamseek"), purpose)


def cached_array(purpose: str, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    path = cache_folder(purpose) / f"{_digest(key)}.npz"
    if path.exists():
        with np.load(path) as stored:
            return stored["rows"]
    rows = compute()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        np.savez_compressed(partial, rows=rows)
    Path(partial.name).replace(path)
    return rows


def fingerprint(file: Path) -> str:
    """Tells files apart by content, wherever they are, from their size and sixteen samples."""
    if not file.is_file():
        raise InvalidInput(f"There is no such file: {file}")
    size = file.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with file.open("rb") as content:
        for part in range(16):
            content.seek(size * part // 16)
            digest.update(content.read(16384))
    return digest.hexdigest()[:16]


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]
