"""What can be said of a picture before any query, by how it fares against many descriptions."""

import functools
import json

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from streamseek.models.profile import CalibrationProfile, ModelProfile


class Descriptions:
    def __init__(self, profile: CalibrationProfile) -> None:
        tables = {name: table.astype(np.float32) for name, table in load_file(profile.statistics).items()}
        with safe_open(profile.statistics, "np") as file:
            words = json.loads(file.metadata()["words"])
        self._profile = profile
        self._vectors = tables["descriptions"]
        self._implies = tables["implies"]
        self._rivals = tables["rivals"]
        # The rest are so detailed that they would outdo a query that is true but short.
        self._general = self._vectors[: words["general"]]
        self._things = words["things"]
        self._articles = set(words["articles"])

    def things_in(self, vectors: np.ndarray) -> np.ndarray:
        shares = self._shares(vectors, self._vectors)
        return self._profile.thing_gain * np.log((shares @ self._implies) / (shares @ self._rivals))

    def best_cosine(self, vectors: np.ndarray) -> np.ndarray:
        """A soft maximum over the general descriptions, which a query has to come close to."""
        return np.log(self._shares(vectors, self._general).sum(axis=1)) / self._profile.sharpness

    def thing_named(self, text: str) -> int | None:
        first, _, rest = text.lower().strip(" .?!").partition(" ")
        return self._things.get(rest if rest and first in self._articles else f"{first} {rest}".strip())

    def direction_of(self, thing: int) -> np.ndarray:
        """From the descriptions that speak against the thing to those that imply it."""
        implying, rival = (side[:, thing] for side in (self._implies, self._rivals))
        return implying @ self._vectors / implying.sum() - rival @ self._vectors / rival.sum()

    def _shares(self, vectors: np.ndarray, descriptions: np.ndarray) -> np.ndarray:
        # For a few vectors, this order is over twice as fast.
        return np.exp(self._profile.sharpness * (descriptions @ vectors.T)).T


@functools.cache
def descriptions_of(profile: CalibrationProfile) -> Descriptions:
    return Descriptions(profile)


def things_in(vectors: np.ndarray, profile: ModelProfile) -> np.ndarray:
    """The log-odds of each everyday thing. They come and go within seconds, so no memory takes part."""
    if not profile.calibration:
        return np.zeros((len(vectors), 0), np.float32)
    return descriptions_of(profile.calibration).things_in(vectors)
