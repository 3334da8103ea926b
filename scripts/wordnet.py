"""What `make_lexicon.py` needs of WordNet's database files."""

import functools
import re
from collections import Counter
from typing import NamedTuple

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
ENDINGS = {
    "n": {"s": [""], "ses": ["s"], "xes": ["x"], "ches": ["ch"], "shes": ["sh"], "men": ["man"], "ies": ["y"]},
    "v": {"s": [""], "ies": ["y"], "es": [""], "ed": ["e", ""], "ing": ["e", ""]},
}
# WordNet's counts come from books. In a picture, a word more often means something that can be seen.
ANIMAL, ARTIFACT, BODY, FOOD, PLACE, NATURAL_OBJECT, PERSON, PLANT, ACT = 5, 6, 8, 13, 15, 17, 18, 20, 4
VISIBILITY = {ANIMAL: 8, ARTIFACT: 5, FOOD: 5, PLANT: 4, NATURAL_OBJECT: 3, PERSON: 2, BODY: 2, ACT: 1}
OTHER_VISIBILITY = 0.5


class Synset(NamedTuple):
    kind: str
    topic: int  # the number of its lexicographer's file
    words: list[str]
    parents: list[tuple[str, str]]
    fields: list[tuple[str, str]]  # a batter's is baseball
    gloss: list[str]


class WordNet:
    """A synset's key is its part of speech and its offset."""

    def __init__(self, folder):
        self.synsets = {}
        self.index = {}
        self.exceptions = {}
        self.counts = Counter()
        for kind, name in FILES.items():
            for fields in _rows(folder / f"data.{name}"):
                self.synsets[kind, fields[0]] = _synset(kind, fields)
            for word, _, count, *rest in _rows(folder / f"index.{name}"):
                self.index[kind, word] = [(kind, offset) for offset in rest[-int(count) :]]
            for form, base, *_ in _rows(folder / f"{name}.exc"):
                self.exceptions[kind, form] = base
        for key, number, count in _rows(folder / "cntlist.rev"):
            word, _, code = key.partition("%")
            self.counts["nvara"[int(code[0]) - 1], word, int(number)] += int(count)
        self.company = {}
        self.senses = functools.cache(self._senses)
        self.base = functools.cache(self._base)
        self.ancestors = functools.cache(self._ancestors)

    def frequency(self, kind, word):
        return sum(self.counts[kind, word, at + 1] for at in range(len(self.index.get((kind, word), ()))))

    def prefer_senses(self, company):
        """For each word, how much more often than usual each other word goes with it. "Bat" settles "cricket"."""
        self.company = company
        self.senses.cache_clear()

    def _base(self, word):
        """The likeliest word that this one is a form of."""
        candidates = [(self.frequency(kind, word) + 0.5, word) for kind in FILES if (kind, word) in self.index]
        topics = [self.synsets[key].topic for key in self.index.get(("n", word), ())]
        if word.endswith("ss") or (word.endswith("ing") and topics[:1] == [ARTIFACT] and self.frequency("n", word) > 5):
            return word
        for kind, endings in ENDINGS.items():
            stems = [word[: -len(old)] + new for old, news in endings.items() if word.endswith(old) for new in news]
            stems = [self.exceptions.get((kind, word)), *(stem for stem in stems if len(stem) > 2 or stem == "go")]
            candidates += [(self.frequency(kind, stem) + 1, stem) for stem in stems if (kind, stem) in self.index]
        return max(candidates, default=(0, word))[1]

    def _senses(self, word):
        """The chance of each, likeliest first."""
        weights = Counter()
        for kind in FILES:
            for rank, key in enumerate(self.index.get((kind, word), ()), 1):
                visibility = VISIBILITY.get(self.synsets[key].topic, OTHER_VISIBILITY) if kind == "n" else 1
                weights[key] = (self.counts[kind, word, rank] + 1 / rank) * visibility / rank**0.5
                weights[key] *= (0.1 + self._support(word, key)) ** 2
        return {key: weight / weights.total() for key, weight in weights.most_common()}

    def _support(self, word, key):
        if not (company := self.company.get(word)):
            return 0
        names = (name for each in self.ancestors(key) for name in self.synsets[each].words)
        return sum(company.get(each, 0) for each in {*map(self.base, (*names, *self.synsets[key].gloss))} - {word})

    def _ancestors(self, key):
        return frozenset([key]).union(*map(self.ancestors, self.synsets[key].parents))


def _rows(path):
    lines = path.read_text(encoding="latin-1").splitlines()
    return [line.split() for line in lines if not line.startswith(" ")]


def _synset(kind, fields):
    end = 4 + 2 * int(fields[3], 16)
    words = [re.sub(r"\(.*", "", word).lower() for word in fields[4:end:2]]
    pointers = [fields[at : at + 3] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
    parents = [(to, offset) for symbol, offset, to in pointers if symbol in ("@", "@i")]
    domains = [(to, offset) for symbol, offset, to in pointers if symbol == ";c"]
    gloss = re.findall("[a-z]+", " ".join(fields[fields.index("|") :]).partition('"')[0])
    return Synset(kind, int(fields[1]), words, parents, domains, gloss)
