"""Scores that mean the same for any query: a logistic model, which `streamseek calibrate` fits.

Three things are evidence that a part of a view shows a phrase:

- how far its cosine stands out from the phrase's cosines with ordinary pictures;
- how it fares against the best descriptions of the same part;
- the share of those descriptions that imply each of its words, which is how a broad word matches.

None depends on other streams or other queries.
"""

import numpy as np

from streamseek.common.arrays import unit
from streamseek.models.descriptions import SHARPNESS, description_vectors
from streamseek.models.profile import CalibrationProfile, ModelProfile
from streamseek.models.words import words_of
from streamseek.search.queries.ambiguation import Classifier, simulated_positives
from streamseek.search.queries.calibration import Calibration, whole_view_term
from streamseek.search.queries.colours import COLOURS, WORDINGS, Detail
from streamseek.search.queries.implications import Implications
from streamseek.search.queries.lessons import Likeness
from streamseek.search.queries.lexicon import english
from streamseek.search.queries.probes import ColourTest
from streamseek.search.queries.scenes import WHOLE_VIEWS, Kind
from streamseek.search.queries.terms import FULLY, EvidenceWeights, Term

FEATURES = (
    *("cosine", "standing_out", "ordinary_cosine", "ordinary_spread", "wholeness", "length", "breadth", "rivalry"),
    "constant",
    *EvidenceWeights._fields,
)
# How much of a whole view's credit each kind of part gets. The more there are of a kind, the likelier it is that one
# stands out by chance: there are nine regions, sixteen on a steady camera, and few subjects, each of which has moved.
WHOLENESS = {Kind.LONE_VIEW: 1.3, Kind.VIEW: 1.0, Kind.SUBJECT: 1.3, Kind.REGION: 0.0, Kind.SCENERY: -0.5}
# In scenery, what could move and does not is more likely a coat on a hook than a person.
ALIVE = frozenset(("person", "animal"))
AT_REST = frozenset(("park", "moor", "sleep"))  # unless the phrase says that it does not
STILLNESS_ODDS = -5.5
WELL_COVERED = 30  # descriptions of a word. Higher finds more by association, and more that is wrong
RIVALS = 16  # the descriptions that are most like a phrase, and do not speak for it
SAME_MEANING = 0.97  # a likeness from which a description is the phrase itself
RARE_SHARE = 0.01  # of the descriptions. A phrase that fewer imply is rare
# A name in another language takes the English words that its nearest descriptions agree on.
LONGEST_FOREIGN_NAME = 2  # words
NEIGHBOURS = 5
LEAST_LIKENESS = 0.4  # of the nearest
# Likeness to an example picture.
EVEN_LIKENESS = 0.55  # lower matches looser resemblances
LIKENESS_GAIN = 18.0
# And to a part that was judged right or wrong.
UNLIKE = 0.6
ALIKE = 0.85
SIMULATED_EXAMPLES = 24


def calibration_for(profile: ModelProfile) -> Calibration:
    return FittedCalibration(profile, profile.calibration) if profile.calibration else Calibration(profile)


class FittedCalibration(Calibration):
    exclusion_lead = 1.0

    def __init__(self, profile: ModelProfile, fitted: CalibrationProfile) -> None:
        super().__init__(profile)
        self._weights: dict[str, float] = fitted.facts["weights"]
        self._lexicon = english()
        self._descriptions = description_vectors(fitted)
        self._rows = {text: row for row, text in enumerate(fitted.facts["descriptions"])}
        self._implications = Implications(list(self._rows), self._lexicon, WELL_COVERED)
        self._mean_description = self._descriptions.mean(axis=0)
        self._distances = np.linalg.norm(self._descriptions - self._mean_description, axis=1)
        self._colours = dict(zip(WORDINGS, np.split(fitted.vectors("colours"), len(WORDINGS))))
        self._views = fitted.vectors("views")
        self._regions = fitted.vectors("regions")
        self._mean_view = self._views.mean(axis=0)
        centres = [self._mean_view if kind in WHOLE_VIEWS else self._regions.mean(axis=0) for kind in Kind]
        self.likeness = Likeness(np.stack(centres), UNLIKE, ALIKE)

    def text_term(self, text: str, vector: np.ndarray, classifier: Classifier | None = None) -> Term:
        words = self.words(text, vector)
        slopes, offsets = self.features(vector, words)
        gain = sum(self._weights[name] * each for name, each in slopes.items())
        bias = sum(self._weights[name] * each for name, each in offsets.items())
        offset = 0.0
        if classifier:  # put on the scale of the plain query's cosines
            plain, own = self._views @ vector, self._views @ classifier.weights
            scale = float(plain.std() / own.std())
            vector = scale * classifier.weights
            offset = float(plain.mean() - scale * own.mean())
        bias = np.array(bias)
        if should_move := self._should_move(words):
            bias[Kind.SCENERY] += STILLNESS_ODDS
        bias[Kind.EMPTY] = -np.inf
        weights = EvidenceWeights(*(self._weights[name] for name in EvidenceWeights._fields))
        tables = tuple(map(self._implications.table, words))
        is_rare = not tables or bool(_implying(tables).mean() < RARE_SHARE)
        return Term(vector, np.asarray(gain), bias, weights, tables, offset, should_move, is_rare)

    def features(self, vector: np.ndarray, words: list[str]) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """Each feature is a slope times a part's cosine, plus an offset. Both have a value for each `Kind`."""
        views, regions = (np.quantile(ordinary @ vector, [0.16, 0.5]) for ordinary in (self._views, self._regions))
        low, median = np.array([views if kind in WHOLE_VIEWS else regions for kind in Kind]).T
        # Ordinary pictures that do show the phrase would widen the upper half.
        spread = np.maximum(median - low, 1e-6)
        each = np.ones(len(Kind))
        slopes = {"cosine": SHARPNESS * each, "standing_out": 1 / spread}
        offsets = {
            "standing_out": -median / spread,
            "ordinary_cosine": SHARPNESS * median,
            "ordinary_spread": SHARPNESS * spread,
            "wholeness": np.array([WHOLENESS.get(kind, 0) for kind in Kind]),
            "length": np.log(max(len(words), 1)) * each,
            "breadth": min(map(self._breadth, words), default=0) * each,
            "rivalry": self._rivalry(vector, words) * each,
            "constant": each,
        }
        return slopes, offsets

    def example_term(self, vector: np.ndarray) -> Term:
        """Likeness is the cosine about the mean of ordinary pictures, since plain or blurred ones all lie near that.

        The scene's distance from the mean is taken to first order, which leaves one dot product.
        """
        mean = self._mean_view
        own = unit(vector - mean)
        distance = (1 - float(mean @ mean)) ** 0.5
        gain = LIKENESS_GAIN / distance
        even = EVEN_LIKENESS / distance
        return whole_view_term(own + even * mean, gain, -gain * (float(own @ mean) + even))

    def colour_test(self, detail: Detail) -> ColourTest:
        return ColourTest(self._colours[detail.wording], np.isin(COLOURS, detail.colours).astype(np.float32))

    def known_vector(self, text: str) -> np.ndarray | None:
        return self._descriptions[self._rows[text]] if text in self._rows else None

    def simulated_examples(self, term: Term) -> np.ndarray:
        random = np.random.default_rng(0)
        points = simulated_positives(unit(term.vector)[None], self._descriptions, SIMULATED_EXAMPLES, random)
        return unit(unit(points) - self._mean_description)

    def search_direction(self, term: Term) -> np.ndarray:
        """Towards the descriptions that imply the term, since a broad word is far from all its pictures."""
        if not term.words or not (implying := _implying(term.words)).any():
            return term.vector
        return term.vector + (implying / implying.sum()) @ self._descriptions - self._mean_description

    def _should_move(self, words: list[str]) -> bool:
        """A vehicle counts only as the last word, which leaves out "a bus stop sign" and "a train platform"."""
        is_vehicle = "conveyance" in self._lexicon.with_implied(words[-1:])
        return (is_vehicle or bool(ALIVE & self._lexicon.with_implied(words))) and AT_REST.isdisjoint(words)

    def _breadth(self, word: str) -> float:
        """How many more descriptions speak for the word than say it."""
        suggesting = self._implications.table(word)[:, 1].sum() / FULLY
        return float(np.log((suggesting + 5) / (self._implications.saying(word) + 5)))

    def _rivalry(self, vector: np.ndarray, words: list[str]) -> float:
        """To beat the descriptions says little where none is close: any dance would pass for a rare one."""
        likeness = self._likeness(vector)
        is_rival = likeness < SAME_MEANING
        if words:
            is_rival &= np.min([self._implications.table(word)[:, 1] for word in words], axis=0) < FULLY / 2
        return float(np.sort(np.where(is_rival, likeness, -1))[-RIVALS:].mean())

    def _likeness(self, vector: np.ndarray) -> np.ndarray:
        """To each description: the cosine about their mean."""
        direction = unit(vector - self._mean_description)
        return (self._descriptions @ direction - self._mean_description @ direction) / self._distances

    def words(self, text: str, vector: np.ndarray) -> list[str]:
        written = words_of(text)
        if len(written) <= LONGEST_FOREIGN_NAME and not all(map(self._lexicon.is_english, written)):
            likeness = self._likeness(vector)
            nearest = np.argsort(-likeness)[:NEIGHBOURS].tolist()
            if likeness.max() >= LEAST_LIKENESS and (agreed := self._implications.agreed_words(nearest)):
                return agreed
        return self._lexicon.content_words(text)


def _implying(tables: tuple[np.ndarray, ...]) -> np.ndarray:
    """For each description, 1 if it implies all the words that have these tables."""
    return np.min(tables, axis=0)[:, 0] / np.float32(FULLY)
