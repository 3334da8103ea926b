"""Array helpers that several layers share."""

from collections.abc import Sequence

import numpy as np

UNPACKED = np.array([code * abs(code) for code in np.arange(256).astype(np.int8).tolist()], np.float32) / 127**2


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale the last axis to length one. A zero vector stays zero."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-12)


def sigmoid(values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(values, -80)))


def packed(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors, with a byte for each coordinate. The root spends the levels on the small values, which most are."""
    return np.rint(127 * np.sign(vectors) * np.sqrt(np.abs(vectors))).astype(np.int8)


def unpacked(codes: np.ndarray) -> np.ndarray:
    return unit(UNPACKED.take(codes.view(np.uint8)))


def grown(array: np.ndarray, rows: int) -> np.ndarray:
    """`array` itself if it has `rows` rows, or a copy padded with zeros to that many or more."""
    if len(array) >= rows:
        return array
    larger = np.zeros((max(rows, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class RowPool:
    """Hands out the row numbers of batched arrays, and reuses those given back."""

    def __init__(self) -> None:
        self._free: list[int] = []
        self.size = 0

    def take(self) -> int:
        if self._free:
            return self._free.pop()
        self.size += 1
        return self.size - 1

    def give_back(self, row: int) -> None:
        self._free.append(row)


def starts_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each run begins, if runs of these lengths lie end to end."""
    return np.cumsum(lengths, dtype=int) - np.asarray(lengths, int)
