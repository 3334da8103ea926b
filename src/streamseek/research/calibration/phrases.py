"""Phrases such as people type, cut from their sentences."""

from streamseek.models.words import words_of
from streamseek.search.queries.lexicon import FILLERS, Lexicon

LONGEST = 7  # words
UNFINISHED = frozenset(["group", "couple", "bunch", "pair", "wearing", "front", "back", "top", "side", "doing"])


def phrases_in(sentence: str, lexicon: Lexicon) -> set[str]:
    """Each runs from the sentence's start, or from "a", to the end of a noun or a verb."""
    words = words_of(sentence)
    starts = [at for at, word in enumerate(words) if at == 0 or word in ("a", "an")]
    ends = [at + 1 for at, pair in enumerate(zip(words, [*words[1:], "and"])) if _ends_a_phrase(*pair, lexicon)]
    return {" ".join(words[start:end]) for start in starts for end in ends if 0 < end - start <= LONGEST}


def _ends_a_phrase(word: str, following: str, lexicon: Lexicon) -> bool:
    if word in FILLERS or word in UNFINISHED or lexicon.kind(word) not in ("n", "v"):
        return False
    goes_on = following not in FILLERS and lexicon.kind(following) in ("n", "a", None)
    return not goes_on or word.endswith("ing")
