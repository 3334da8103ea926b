"""A vector for a part of a picture, from the tokens under its box."""

import numpy as np

from streamseek.ingest.pictures import WHOLE, Box

UNCOVERED = 1e-30


def token_masks(boxes: list[Box], grid: int) -> np.ndarray:
    """What to add to the pooling's logits: a row for the whole picture and each box, and a column for each token."""
    left, top, right, bottom = grid * np.array([WHOLE, *boxes], np.float32).T[..., None]
    edges = np.arange(grid, dtype=np.float32)
    across = np.clip(np.minimum(right, edges + 1) - np.maximum(left, edges), 0, 1)
    down = np.clip(np.minimum(bottom, edges + 1) - np.maximum(top, edges), 0, 1)
    covered = (down[:, :, None] * across[:, None, :]).reshape(len(left), -1)
    return np.log(np.maximum(covered, np.float32(UNCOVERED)))
