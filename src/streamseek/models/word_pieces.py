"""BERT's uncased WordPiece, for single words. The `tokenizers` library would add 12 MB to the install."""

import json
import re
import unicodedata
from pathlib import Path

MOST_TOKENS = 128
LONGEST_WORD = 100
IDEOGRAPHS = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f"
PARTS = re.compile(f"[_{IDEOGRAPHS}]|[^_{IDEOGRAPHS}]+")


class WordPieces:
    def __init__(self, tokenizer_file: Path) -> None:
        self._ids: dict[str, int] = json.loads(tokenizer_file.read_bytes())["model"]["vocab"]

    def ids(self, word: str) -> list[int] | None:
        """Of a word from `words_of`, between the marks for start and end. None if it cannot be spelt."""
        plain = "".join(each for each in unicodedata.normalize("NFD", word) if unicodedata.category(each) != "Mn")
        ids: list[int] = []
        for part in PARTS.findall(plain):
            start = 0
            while start < len(part):
                prefix = "##" if start else ""
                end = next((at for at in range(len(part), start, -1) if prefix + part[start:at] in self._ids), None)
                if end is None or len(part) > LONGEST_WORD:
                    return None
                ids.append(self._ids[prefix + part[start:end]])
                start = end
        return [self._ids["[CLS]"], *ids[: MOST_TOKENS - 2], self._ids["[SEP]"]]
