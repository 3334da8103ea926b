"""Scores that mean the same for any query, from statistics of ordinary video.

Three things are evidence that a picture shows a query:

- how far its cosine stands out from the query's cosines with ordinary video;
- how it fares against rival descriptions of the same picture;
- for a broad query such as "a person", the share of all descriptions that imply it.

None depends on other streams or other queries. `scripts/make_calibration.py` writes the statistics.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from streamseek.arrays import unit
from streamseek.queries.ambiguation import Classifier
from streamseek.queries.judge import Judge
from streamseek.queries.probes import NO_THING, Term
from streamseek.spaces.base import Space

SHIPPED = Path(__file__).with_name("calibration.safetensors")
SHARPNESS = 100.0  # near the model's own softmax temperature
# Even odds lie at about this many standard deviations and this cosine; then the log-odds gained for each unit.
EVEN_DEVIATIONS, DEVIATION_GAIN = 3.62, 1.4
EVEN_COSINE, COSINE_GAIN = 0.12, 45.0
RIVAL_LEAD = 0.02
THING_GAIN = 1.2
EVEN_LIKENESS, LIKENESS_GAIN = 0.55, 18.0  # to an example picture


def judge_for(space: Space) -> Judge:
    with safe_open(SHIPPED, "np") as file:
        about = file.metadata()
        if about["space"] != space.id:
            return Judge(space)
        return CalibratedJudge(space, {name: file.get_tensor(name) for name in file.keys()}, json.loads(about["words"]))  # noqa: SIM118


class CalibratedJudge(Judge):
    def __init__(self, space: Space, tables: dict[str, np.ndarray], words: dict[str, Any]) -> None:
        super().__init__(space)
        tables = {name: table.astype(np.float32) for name, table in tables.items()}
        self._mean, self._root_covariance = tables["mean"], tables["root_covariance"]
        self._descriptions, self._implies, self._rivals = tables["descriptions"], tables["implies"], tables["rivals"]
        # The rest are so detailed that they would outdo a query that is true but short.
        self._general = self._descriptions[: words["general"]]
        self._things, self._articles = words["things"], set(words["articles"])

    def things_in(self, looks: np.ndarray) -> np.ndarray:
        shares = _shares(looks, self._descriptions)
        return THING_GAIN * np.log((shares @ self._implies) / (shares @ self._rivals))

    def text_term(self, text: str, vector: np.ndarray, classifier: Classifier | None = None) -> Term:
        mean, deviation = self._ordinary(vector)
        offset = 0.0
        if classifier:  # put on the scale of the plain query's cosines
            own_mean, own_deviation = self._ordinary(classifier.weights)
            vector, offset = (
                classifier.weights * (deviation / own_deviation),
                mean - own_mean * deviation / own_deviation,
            )
        gain = DEVIATION_GAIN / deviation + COSINE_GAIN
        bias = gain * offset - DEVIATION_GAIN * (mean / deviation + EVEN_DEVIATIONS) - COSINE_GAIN * EVEN_COSINE
        return Term(vector, gain, bias, RIVAL_LEAD + offset, self._thing_named(text))

    def example_term(self, vector: np.ndarray) -> Term:
        """Likeness is the cosine about the mean of ordinary video, since plain or blurred pictures all lie near that.

        The scene's distance from the mean is taken to first order, which leaves one dot product.
        """
        own, shared = unit(vector - self._mean), float(self._mean @ self._mean)
        distance = (1 - shared) ** 0.5
        gain, offset = LIKENESS_GAIN / distance, float(own @ self._mean) + EVEN_LIKENESS / distance
        return Term(own + EVEN_LIKENESS / distance * self._mean, gain, -gain * offset)

    def search_direction(self, term: Term) -> np.ndarray:
        if term.thing == NO_THING:
            return term.vector
        sides = (side[:, term.thing - NO_THING - 1] for side in (self._implies, self._rivals))
        implying, rival = (side @ self._descriptions / side.sum() for side in sides)
        return implying - rival

    def _rival(self, vectors: np.ndarray) -> np.ndarray:
        return np.log(_shares(vectors, self._general).sum(axis=1)) / SHARPNESS

    def _ordinary(self, vector: np.ndarray) -> tuple[float, float]:
        """The mean and the standard deviation of this vector's dot product with ordinary video."""
        return float(vector @ self._mean), float(np.linalg.norm(vector @ self._root_covariance))

    def _thing_named(self, text: str) -> int:
        first, _, rest = text.lower().strip(" .?!").partition(" ")
        name = rest if rest and first in self._articles else f"{first} {rest}".strip()
        return NO_THING + 1 + self._things.get(name, -1)


def _shares(vectors: np.ndarray, descriptions: np.ndarray) -> np.ndarray:
    return np.exp(SHARPNESS * (descriptions @ vectors.T)).T  # for a few vectors, this order is over twice as fast
