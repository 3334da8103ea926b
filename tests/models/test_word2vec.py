import bz2
import gzip

import numpy as np
import pytest

from streamseek.common.errors import InvalidInput
from streamseek.models.word2vec import read_word2vec

VECTORS = {"dog": [1.0, -0.5], "café": [0.25, 2.0]}
TEXT = "2 2\ndog 1 -0.5 \r\ncafé 0.25 2\n".encode()


def binary(ending):
    entries = [word.encode() + b" " + np.array(vector, "<f4").tobytes() + ending for word, vector in VECTORS.items()]
    return b"2 2\n" + b"".join(entries)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.txt", TEXT),
        ("words.txt.bz2", bz2.compress(TEXT)),
        ("words.bin", binary(b"")),
        ("words.bin.gz", gzip.compress(binary(b"\n"), mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_form_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    rows, table = read_word2vec(tmp_path / name)
    assert {word: table[row].tolist() for word, row in rows.items()} == VECTORS


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", b""), ("a.txt", b"dog 1 0\n"), ("a.txt", b"2 2\ndog 1 0\ncat 1\n"), ("a.bin", binary(b"")[:-4])],
)
def test_a_broken_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidInput, match=f"{name} is not a word2vec file"):
        read_word2vec(tmp_path / name)
