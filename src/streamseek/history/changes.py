"""When a view has changed enough to be worth a new moment."""

import numpy as np

from streamseek.arrays import grown
from streamseek.retrieval.triggers import HYSTERESIS

NEW_SCENE = 0.25  # of the space's cut distance


class SceneChanges:
    """The remembered scene moves slowly, so an everyday thing that comes or goes counts by itself, as it does live."""

    def __init__(self, cut_distance: float) -> None:
        self._least_cosine = 1 - NEW_SCENE * cut_distance
        self._kept: list[np.ndarray] = []  # by row: the vector and the things at the start of its moment

    def alike(self, rows: np.ndarray, vectors: np.ndarray, things: np.ndarray) -> np.ndarray:
        self._kept = [grown(array, rows.max() + 1) for array in self._kept or (vectors[:0], things[:0])]
        kept_vectors, kept_things = (array[rows] for array in self._kept)
        came, went = (kept_things < 0) & (things >= 0), (kept_things >= 0) & (things < -HYSTERESIS)
        return (np.vecdot(kept_vectors, vectors) >= self._least_cosine) & ~(came | went).any(axis=1)

    def keep(self, rows: np.ndarray, vectors: np.ndarray, things: np.ndarray) -> None:
        for array, values in zip(self._kept, (vectors, things)):
            array[rows] = values
