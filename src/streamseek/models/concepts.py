"""The papers' spaces: a bank of 21,843 ImageNet concepts, related to any query through word vectors."""

import gzip
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from streamseek.common.arrays import unit
from streamseek.common.cache import cached_array, fingerprint
from streamseek.models.profile import CONCEPT_SCORES_PROFILE, CONCEPT_WORDS_PROFILE
from streamseek.models.published import Model
from streamseek.models.runtime import Network, OneByOne, patches
from streamseek.models.space import Space
from streamseek.models.words import MINILM, HubWords, Word2Vec, WordVectors, words_of

BANK = Model(
    repo="timm/vit_small_patch16_224.augreg_in21k",
    revision="e92009a28e352478c6e975418e05faa03b337559",
    files=("model.safetensors",),
    converter="streamseek.models.networks.convert:concept_bank",
)
TOP_CONCEPTS = 15  # as in the papers


def concept_names() -> list[str]:
    return gzip.decompress(Path(__file__).with_name("concept_names.txt.gz").read_bytes()).decode().splitlines()


def top_concepts(probabilities: np.ndarray) -> np.ndarray:
    """The sparse representation φ(x): all but the highest scores set to zero."""
    return np.where(probabilities >= np.partition(probabilities, -TOP_CONCEPTS)[-TOP_CONCEPTS], probabilities, 0)


class ConceptImages(OneByOne):
    def __init__(self, project: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__()
        self._network = Network(BANK.folder / "image.onnx")
        self._project = project

    def encode(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        scores = (top_concepts(self._network.run(patches=patches(picture))[0][0]) for picture in pictures)
        return unit(np.stack([self._project(sparse) for sparse in scores]))


class ConceptTexts:
    def __init__(self, words: WordVectors, project: Callable[[np.ndarray], np.ndarray]) -> None:
        self._words = words
        self._project = project

    def encode(self, text: str) -> np.ndarray:
        return unit(self._project(self._words.phrases([text])[0]))

    def unknown_words(self, text: str) -> list[str]:
        known = self._words.lookup(words := words_of(text))
        return [word for word in words if word not in known]


class ConceptWords(Space):
    """2017, equations 1 to 3: a picture is the weighted mean of its top concepts' word vectors."""

    form = "words"
    profile = CONCEPT_WORDS_PROFILE

    def __init__(self, word2vec: Path | None = None) -> None:
        self._word2vec = word2vec
        self._words_id = fingerprint(word2vec) if word2vec else MINILM.repo
        self.id = f"{BANK.repo} {self.form} {self._words_id}"
        self.models = (BANK,) if word2vec else (BANK, MINILM)

    def concept_vectors(self) -> np.ndarray:
        """One row for each concept. A concept with no known word stays zero."""
        return cached_array("concepts", self._words_id, lambda: self._words().phrases(concept_names()))

    def image_encoder(self) -> ConceptImages:
        concepts = self.concept_vectors()
        return ConceptImages(lambda scores: scores[scores > 0] @ concepts[scores > 0])

    def text_encoder(self) -> ConceptTexts:
        return ConceptTexts(self._words(), lambda vector: vector)

    def lexicon(self) -> np.ndarray | None:
        return self.concept_vectors()

    def _words(self) -> WordVectors:
        return Word2Vec(self._word2vec) if self._word2vec else HubWords()


class ConceptScores(ConceptWords):
    """2016: a picture is its sparse concept scores φ(x), and a query its cosine to each concept, s(q)."""

    form = "scores"
    non_negative = True
    profile = CONCEPT_SCORES_PROFILE

    def image_encoder(self) -> ConceptImages:
        return ConceptImages(lambda scores: scores)

    def lexicon(self) -> None:
        return None

    def text_encoder(self) -> ConceptTexts:
        # Word vectors share a large common part. Left in, it would rank pictures by their sum of scores.
        concepts = self.concept_vectors()
        known = concepts.any(axis=1, keepdims=True)
        centre = concepts.sum(axis=0) / np.float32(known.sum())
        centred = unit(concepts - centre) * known
        return ConceptTexts(self._words(), lambda vector: centred @ unit(vector - centre))
