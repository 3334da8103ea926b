"""What a user asks for."""

from dataclasses import dataclass

from streamseek.common.errors import InvalidInput
from streamseek.common.limits import MAX_EXCLUSIONS, at_most
from streamseek.common.text import checked_query, several


@dataclass(frozen=True)
class Query:
    text: str | None = None
    description: str | None = None  # the same thing in more words: "eat", and "eat food with a utensil"
    exclude: tuple[str, ...] = ()
    example: bytes | None = None  # an example picture's vector, as float32

    def __post_init__(self) -> None:
        exclusions = several(self.exclude, "exclude")
        at_most(MAX_EXCLUSIONS, exclusions, "exclusions")
        is_wordless = self.example is not None and _is_blank(self.text)
        tidy = {
            "text": None if is_wordless else checked_query("" if self.text is None else self.text),
            "description": None if _is_blank(self.description) else checked_query(self.description, "description"),
            "exclude": tuple(checked_query(words, "exclusion") for words in exclusions),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)


def picture_query(
    has_words: bool, text: str | None, description: str | None, exclude: tuple[str, ...], example: bytes | None = None
) -> Query | None:
    """None where there are words to be said, and nothing is asked of the picture."""
    if has_words and _is_blank(text) and example is None:
        if exclude or not _is_blank(description):
            raise InvalidInput("`exclude` and `description` are about the picture, so they need a query beside `says`.")
        return None
    return Query(text, description, exclude, example)


def _is_blank(text: object) -> bool:
    return text is None or (isinstance(text, str) and not text.strip())
