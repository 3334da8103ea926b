"""What is asked of the streams, ready to be answered."""

from dataclasses import dataclass

from streamseek.search.queries.limits_of_sight import HEADLINE
from streamseek.search.queries.probes import Probe
from streamseek.search.words.says import Says
from streamseek.streams.layout import Selection


@dataclass(frozen=True)
class Question:
    """It has a probe for the picture, words to be said, or both."""

    probe: Probe | None
    selection: Selection
    like: str | None = None  # the stream that is its example
    says: Says | None = None

    @property
    def understood(self) -> str:
        return " that ".join(part.understood for part in (self.probe, self.says) if part and part.understood)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(each for each in (self.probe.warnings if self.probe else ()) if each != HEADLINE or not self.says)
