"""What `says` asks for: phrases, any of which will do."""

import functools
import re
from dataclasses import dataclass

from streamseek.common.errors import InvalidInput
from streamseek.common.limits import MAX_QUERY_PARTS, at_most
from streamseek.common.text import checked_query, either_of
from streamseek.search.words.terms import terms_of

QUOTATION_MARKS = str.maketrans(dict.fromkeys("“”„«»＂", '"'))
PIECES = re.compile(r'"[^"]*"?|(?P<either>\||(?<!\S)or(?!\S))|[^\s"|]+', re.IGNORECASE)
PREFIX = "*"

Phrase = tuple[str, ...]  # of terms. One that ends in `PREFIX` stands for any that it begins


@dataclass(frozen=True)
class Says:
    phrases: tuple[Phrase, ...]
    understood: str

    @functools.cached_property
    def pattern(self) -> re.Pattern[str]:
        """For terms that each have a space on both sides."""
        phrases = (" ".join(re.escape(term).replace(r"\*", "[^ ]*") for term in phrase) for phrase in self.phrases)
        return re.compile(f" (?:{'|'.join(phrases)})(?= )")

    @property
    def most_terms(self) -> int:
        return max(map(len, self.phrases))


def says_of(given: object) -> Says | None:
    """None for nothing, or for blank text."""
    text = either_of(given)
    return None if text is None else _parsed(checked_query(text, "value of `says`"))


@functools.lru_cache(256)
def _parsed(text: str) -> Says:
    alternatives: list[list[str]] = [[]]
    for piece in PIECES.finditer(text.translate(QUOTATION_MARKS)):
        if piece["either"]:
            alternatives.append([])
        else:
            alternatives[-1].append(piece[0].strip('"'))
    wordings = [" ".join(pieces) for pieces in alternatives if pieces]
    at_most(MAX_QUERY_PARTS, wordings, "alternatives in `says`")
    phrases = tuple(map(_phrase, wordings))
    if not phrases or not all(phrases):
        raise InvalidInput('Each phrase of `says` needs a letter or a digit. To find the word "or", put it in quotes.')
    return Says(phrases, "says " + " or ".join(f"[{wording}]" for wording in wordings))


def _phrase(wording: str) -> Phrase:
    if re.search(r"(?<!\S)\*|\*[^\W_]", wording):
        raise InvalidInput("In `says`, * can only end a word, as in evacu*.")
    phrase: list[str] = []
    for word in wording.split():
        terms = terms_of(word)
        phrase += [*terms[:-1], terms[-1] + PREFIX] if terms and PREFIX in word else terms
    return tuple(phrase)
