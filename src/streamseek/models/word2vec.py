"""Reads word2vec's text and binary files. Gensim, the usual reader, does not build on current Python."""

from fileinput import hook_compressed
from pathlib import Path
from typing import IO

import numpy as np

from streamseek.common.errors import InvalidInput


def read_word2vec(path: Path) -> tuple[dict[str, int], np.ndarray]:
    """Each word's row, and the table of vectors."""
    read_entry = _binary_entry if ".bin" in path.suffixes else _text_entry
    rows: dict[str, int] = {}
    try:
        with hook_compressed(path, "rb") as file:
            count, width = map(int, file.readline(100).split())
            table = np.empty((count, width), np.float32)
            for row in range(count):
                word, vector = read_entry(file, width)
                if len(vector) != width:
                    raise ValueError(f"entry {row + 1} has {len(vector)} numbers in place of {width}")
                table[row] = vector
                rows.setdefault(word.decode(), row)
    except (ValueError, EOFError, OSError, MemoryError) as error:
        raise InvalidInput(f"{path} is not a word2vec file (text, or binary named .bin): {error}") from None
    return rows, table


def _text_entry(file: IO[bytes], width: int) -> tuple[bytes, np.ndarray]:
    word, _, numbers = file.readline().partition(b" ")
    return word, np.array(numbers.split(), np.float32)


def _binary_entry(file: IO[bytes], width: int) -> tuple[bytes, np.ndarray]:
    word = bytearray()
    while (letter := file.read(1)) not in (b" ", b""):
        word += letter
    # Some writers end each vector with a newline.
    return bytes(word.lstrip(b"\n")), np.frombuffer(file.read(4 * width), "<f4")
