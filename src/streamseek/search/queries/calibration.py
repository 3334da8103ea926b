"""From cosines to log-odds, for a space without calibration: one threshold for every query."""

import numpy as np

from streamseek.models.profile import ModelProfile
from streamseek.search.queries.ambiguation import Classifier
from streamseek.search.queries.colours import Detail
from streamseek.search.queries.lessons import Likeness
from streamseek.search.queries.probes import ColourTest
from streamseek.search.queries.scenes import WHOLE_VIEWS, Kind
from streamseek.search.queries.terms import Term

SLOPE = 10.0  # the log-odds lost from `match_cosine` down to a cosine of 0. Higher gives more extreme scores
EXAMPLE_SLOPE = 6.0  # the same from a picture that is its example down to one that just matches it


class Calibration:
    """Keeps the order of the cosines, so rankings are exactly the papers'."""

    exclusion_lead = 3.0  # in log-odds. Higher excludes on less evidence

    def __init__(self, profile: ModelProfile) -> None:
        self.profile = profile
        self.likeness = Likeness(np.zeros((len(Kind), 1)), 1 - profile.cut_distance, 1 - 0.4 * profile.cut_distance)

    def text_term(self, text: str, vector: np.ndarray, classifier: Classifier | None = None) -> Term:
        weights, offset = classifier or (vector, 0.0)
        gain = SLOPE / self.profile.match_cosine
        return whole_view_term(weights, gain, gain * offset - SLOPE)

    def example_term(self, vector: np.ndarray) -> Term:
        """A scene matches an example when the two are about as close as two shots of one subject."""
        distance = min(1.25 * self.profile.cut_distance, 0.8)
        return whole_view_term(vector, EXAMPLE_SLOPE / distance, EXAMPLE_SLOPE * (1 - 1 / distance))

    def colour_test(self, detail: Detail) -> ColourTest | None:
        return None

    def known_vector(self, text: str) -> np.ndarray | None:
        """Of a text that need not be encoded."""
        return None

    def simulated_examples(self, term: Term) -> np.ndarray | None:
        """Ambiguation's true points, as directions that `likeness` can compare with those of pictures."""
        return None

    def search_direction(self, term: Term) -> np.ndarray:
        """A vector whose dot product roughly follows the term, to shortlist stored scenes with."""
        return term.vector


def whole_view_term(vector: np.ndarray, gain: float, bias: float) -> Term:
    return Term(vector, np.full(len(Kind), gain), np.where(np.isin(list(Kind), WHOLE_VIEWS), bias, -np.inf))
