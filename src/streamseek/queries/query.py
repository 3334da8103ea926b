"""What a user asks for."""

from dataclasses import dataclass

from streamseek.limits import MAX_EXCLUSIONS, at_most
from streamseek.text import checked_query


@dataclass(frozen=True)
class Query:
    text: str | None = None
    description: str | None = None  # the same thing in more words: "eat", and "eat food with a utensil"
    exclude: tuple[str, ...] = ()
    example: bytes | None = None  # an example picture's vector, as float32

    def __post_init__(self) -> None:
        at_most(MAX_EXCLUSIONS, self.exclude, "exclusions")
        wordless = self.example is not None and not (self.text or "").strip()
        tidy = {
            "text": None if wordless else checked_query(self.text or ""),
            "description": checked_query(self.description, "description") if self.description else None,
            "exclude": tuple(checked_query(words, "exclusion") for words in self.exclude),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
