"""Text files as people save them."""

from pathlib import Path

import charset_normalizer

from streamseek.errors import InvalidInput

MAX_BYTES = 200_000_000


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidInput(f"{path} is larger than {MAX_BYTES // 10**6} MB.")
        return as_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None


def as_text(content: bytes, title: str) -> str:
    text = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise InvalidInput(f"{title} is not text. Save it as UTF-8.")
    return "\n".join(str(text).splitlines())


def read_list(path: Path) -> list[str]:
    """One entry a line, as a text editor or a spreadsheet's single column saves it."""
    lines = (" ".join(line.split()).strip(",; ") for line in read_text(path).splitlines())
    return [entry for line in lines if (entry := _unquoted(line)) and not entry.startswith("#")]


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"').strip() if line.startswith('"') and line.endswith('"') else line
