"""Files that a user asks to have written."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from streamseek.common.errors import InvalidInput


def write_mp4(path: Path, chunks: Iterable[bytes]) -> None:
    """Only an MP4 is replaced, and only by a complete one."""
    try:
        if path.exists() and not (path.is_file() and _is_empty_or_mp4(path)):
            raise InvalidInput(f"{path} exists, and is not an MP4 file. Choose another name.")
        with tempfile.TemporaryDirectory(prefix=".streamseek-", dir=path.parent) as folder:
            with (partial := Path(folder, "partial")).open("wb") as file:
                file.writelines(chunks)
            partial.replace(path)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.") from None


def _is_empty_or_mp4(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(8)
    return not start or start[4:] == b"ftyp"
