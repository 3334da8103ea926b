"""Array helpers that several layers share."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale the last axis to length one. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def grown(array: np.ndarray, rows: int, fill: float = 0) -> np.ndarray:
    """`array` itself if it has `rows` rows, or a copy with room for them and more, set to `fill`."""
    if len(array) >= rows:
        return array
    larger = np.full((max(rows, 2 * len(array)), *array.shape[1:]), fill, array.dtype)
    larger[: len(array)] = array
    return larger
