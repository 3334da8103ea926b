"""From cosines to log-odds, for a space without calibration: one threshold for every query."""

import numpy as np

from streamseek.queries.ambiguation import Classifier
from streamseek.queries.probes import Scenes, Term
from streamseek.spaces.base import Space

SLOPE = 10.0


class Judge:
    """Keeps the order of the cosines, so rankings are exactly the papers'."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def things_in(self, looks: np.ndarray) -> np.ndarray:
        """The log-odds of each everyday thing. They come and go within seconds, so no memory takes part."""
        return np.zeros((len(looks), 0), np.float32)

    def scenes(self, vectors: np.ndarray, things: np.ndarray | None = None) -> Scenes:
        """All that can be known before any query. Give `things` where the vectors are a memory's and not looks."""
        rival, things = self._rival(vectors), self.things_in(vectors) if things is None else things
        return Scenes(vectors, np.column_stack([rival, np.full_like(rival, -np.inf), things]))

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

    def _rival(self, vectors: np.ndarray) -> np.ndarray:
        return np.zeros(len(vectors), np.float32)
