"""From cosines to log-odds, for a space without calibration: one threshold for every query."""

import numpy as np

from streamseek.models.descriptions import things_in
from streamseek.models.profile import ModelProfile
from streamseek.search.queries.ambiguation import Classifier
from streamseek.search.queries.probes import Scenes, Term

SLOPE = 10.0  # the log-odds lost from `match_cosine` down to a cosine of 0. Higher gives more extreme scores
EXAMPLE_SLOPE = 6.0  # the same from a picture that is its example down to one that just matches it


class Calibration:
    """Keeps the order of the cosines, so rankings are exactly the papers'."""

    def __init__(self, profile: ModelProfile) -> None:
        self.profile = profile

    def scenes(self, vectors: np.ndarray, things: np.ndarray | None = None) -> Scenes:
        """All that can be known before any query. Give `things` where the vectors are a memory's and not looks."""
        rival = self._rival(vectors)
        things = things_in(vectors, self.profile) if things is None else things
        return Scenes(vectors, np.column_stack([rival, np.full_like(rival, -np.inf), things]))

    def text_term(self, text: str, vector: np.ndarray, classifier: Classifier | None = None) -> Term:
        weights, offset = classifier or (vector, 0.0)
        gain = SLOPE / self.profile.match_cosine
        return Term(weights, gain, gain * offset - SLOPE)

    def example_term(self, vector: np.ndarray) -> Term:
        """A scene matches an example when the two are about as close as two shots of one subject."""
        distance = min(1.25 * self.profile.cut_distance, 0.8)
        return Term(vector, EXAMPLE_SLOPE / distance, EXAMPLE_SLOPE * (1 - 1 / distance))

    def search_direction(self, term: Term) -> np.ndarray:
        """A vector whose dot product roughly follows the term, to shortlist stored scenes with."""
        return term.vector

    def _rival(self, vectors: np.ndarray) -> np.ndarray:
        return np.zeros(len(vectors), np.float32)
