"""Files as people save them."""

from pathlib import Path

import charset_normalizer

from streamseek.common.errors import InvalidInput, TooLarge

MAX_BYTES = 200_000_000


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The limit is on what is read, since a pipe or a device does not tell its size."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise TooLarge(f"{path} is larger than {limit // 10**6} MB.")
    return content


def read_text(path: Path) -> str:
    return as_text(read_bytes(path), str(path))


def as_text(content: bytes, title: str) -> str:
    # Only encodings that identify themselves. A few names are too little to tell one code page from another.
    text = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16"], threshold=1).best()
    if text is None:
        raise InvalidInput(f"{title} is not text in UTF-8 or UTF-16. Save it as UTF-8.")
    return "\n".join(str(text).splitlines())


def read_list(path: Path) -> list[str]:
    """One entry a line, as a text editor or a spreadsheet's single column saves it."""
    lines = (" ".join(line.split()).strip(",; ") for line in read_text(path).splitlines())
    return [entry for line in lines if (entry := _unquoted(line)) and not entry.startswith("#")]


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"').strip() if line.startswith('"') and line.endswith('"') else line
