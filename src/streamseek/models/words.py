"""Word vectors for the concept space: from a hub model, or from the user's own word2vec file."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from streamseek.common.arrays import unit
from streamseek.common.errors import InvalidInput
from streamseek.models.published import Model
from streamseek.models.runtime import Network
from streamseek.models.word2vec import read_word2vec
from streamseek.models.word_pieces import WordPieces

MINILM = Model(
    repo="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files=("model.safetensors", "tokenizer.json"),
    converter="streamseek.models.networks.convert:words",
)


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class WordVectors(ABC):
    @abstractmethod
    def lookup(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """A vector for each of these words that is known."""

    def phrases(self, texts: Sequence[str]) -> np.ndarray:
        """Equation 1: the mean vector of each text's known words, or zero if it has none."""
        split = [words_of(text) for text in texts]
        vectors = self.lookup(sorted({word for words in split for word in words}))
        if not vectors:
            raise InvalidInput(f"The word vectors know none of the words in {texts[0]!r}.")
        zero = np.zeros_like(next(iter(vectors.values())))
        return unit(np.stack([sum((vectors[word] for word in words if word in vectors), zero) for words in split]))


class HubWords(WordVectors):
    """Each word is read by MiniLM on its own, which makes it a word2vec-like table with no fixed vocabulary."""

    def __init__(self) -> None:
        self._network = Network(MINILM.folder / "words.onnx")
        self._pieces = WordPieces(MINILM.folder / "tokenizer.json")

    def lookup(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        vectors: dict[str, np.ndarray] = {}
        spelled = [(word, ids) for word in words if (ids := self._pieces.ids(word))]
        spelled.sort(key=lambda pair: len(pair[1]))
        for length, group in itertools.groupby(spelled, lambda pair: len(pair[1])):
            while batch := dict(itertools.islice(group, 128)):
                (means,) = self._network.run(ids=np.array(list(batch.values())), places=np.arange(length))
                vectors.update(zip(batch, unit(means)))
        return vectors


class Word2Vec(WordVectors):
    def __init__(self, path: Path) -> None:
        self._rows, self._table = read_word2vec(path)

    def lookup(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        # Some tables keep the capitals of names.
        forms = {word: next((form for form in (word, word.title()) if form in self._rows), None) for word in words}
        return {word: unit(self._table[self._rows[form]]) for word, form in forms.items() if form}
