"""From cosines to log-odds, for a space without calibration: one threshold for every query."""

import numpy as np

from streamseek.queries.ambiguation import Classifier
from streamseek.queries.probes import Term
from streamseek.spaces.base import Space

SLOPE = 10.0


class Judge:
    """Keeps the order of the cosines, so rankings are exactly the papers'."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def evidence(self, remembered: np.ndarray, looks: np.ndarray) -> np.ndarray:
        """What can be known of scenes before any query: from the memory's vectors, and the newest looks."""
        return np.tile(np.array([0, -np.inf], np.float32), (len(looks), 1))

    def text_term(self, text: str, vector: np.ndarray, classifier: Classifier | None = None) -> Term:
        weights, offset = classifier or (vector, 0.0)
        gain = SLOPE / self._space.match_cosine
        return Term(weights, gain, gain * offset - SLOPE)

    def example_term(self, vector: np.ndarray) -> Term:
        """A scene matches an example when the two are about as close as two shots of one subject."""
        distance = min(1.25 * self._space.cut_distance, 0.8)
        return Term(vector, 6 / distance, 6 - 6 / distance)

    def search_direction(self, term: Term) -> np.ndarray:
        """A vector whose dot product roughly follows the term, to shortlist stored scenes with."""
        return term.vector
