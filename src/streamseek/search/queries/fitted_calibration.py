"""Scores that mean the same for any query, from statistics of ordinary video.

Three things are evidence that a picture shows a query:

- how far its cosine stands out from the query's cosines with ordinary video;
- how it fares against rival descriptions of the same picture;
- for a broad query such as "a person", the share of all descriptions that imply it.

None depends on other streams or other queries. The numbers are in the model's profile.
"""

import numpy as np
from safetensors import safe_open

from streamseek.common.arrays import unit
from streamseek.models.descriptions import descriptions_of
from streamseek.models.profile import CalibrationProfile, ModelProfile
from streamseek.search.queries.ambiguation import Classifier
from streamseek.search.queries.calibration import Calibration
from streamseek.search.queries.probes import FIRST_THING, NO_THING, Term


def calibration_for(profile: ModelProfile) -> Calibration:
    return FittedCalibration(profile, profile.calibration) if profile.calibration else Calibration(profile)


class FittedCalibration(Calibration):
    def __init__(self, profile: ModelProfile, fitted: CalibrationProfile) -> None:
        super().__init__(profile)
        self._fitted = fitted
        self._descriptions = descriptions_of(fitted)
        with safe_open(fitted.statistics, "np") as file:
            self._mean = file.get_tensor("mean").astype(np.float32)
            self._root_covariance = file.get_tensor("root_covariance").astype(np.float32)

    def text_term(self, text: str, vector: np.ndarray, classifier: Classifier | None = None) -> Term:
        fitted = self._fitted
        mean, deviation = self._ordinary(vector)
        offset = 0.0
        if classifier:  # put on the scale of the plain query's cosines
            own_mean, own_deviation = self._ordinary(classifier.weights)
            vector = classifier.weights * (deviation / own_deviation)
            offset = mean - own_mean * deviation / own_deviation
        gain = fitted.deviation_gain / deviation + fitted.cosine_gain
        bias = (
            gain * offset
            - fitted.deviation_gain * (mean / deviation + fitted.even_deviations)
            - fitted.cosine_gain * fitted.even_cosine
        )
        thing = self._descriptions.thing_named(text)
        column = NO_THING if thing is None else FIRST_THING + thing
        return Term(vector, gain, bias, fitted.rival_lead + offset, fitted.sharpness, column)

    def example_term(self, vector: np.ndarray) -> Term:
        """Likeness is the cosine about the mean of ordinary video, since plain or blurred pictures all lie near that.

        The scene's distance from the mean is taken to first order, which leaves one dot product.
        """
        own = unit(vector - self._mean)
        distance = (1 - float(self._mean @ self._mean)) ** 0.5
        gain = self._fitted.likeness_gain / distance
        even = self._fitted.even_likeness / distance
        return Term(own + even * self._mean, gain, -gain * (float(own @ self._mean) + even))

    def search_direction(self, term: Term) -> np.ndarray:
        return term.vector if term.thing == NO_THING else self._descriptions.direction_of(term.thing - FIRST_THING)

    def _rival(self, vectors: np.ndarray) -> np.ndarray:
        return self._descriptions.best_cosine(vectors)

    def _ordinary(self, vector: np.ndarray) -> tuple[float, float]:
        """The mean and the standard deviation of this vector's dot product with ordinary video."""
        return float(vector @ self._mean), float(np.linalg.norm(vector @ self._root_covariance))
