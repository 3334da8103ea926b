"""Files that a user asks to have written."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from streamseek.common.errors import InvalidInput


def write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    """Whatever is at `path` is replaced only by a complete file."""
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path} is not a plain file. Name the file to write.")
    try:
        with tempfile.TemporaryDirectory(prefix=".streamseek-", dir=path.parent) as folder:
            with (partial := Path(folder, "partial")).open("wb") as file:
                file.writelines(chunks)
            partial.replace(path)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.") from None
