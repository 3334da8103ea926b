"""A watch as it runs."""

from dataclasses import dataclass

import numpy as np

from streamseek.alerts.log import Evidence
from streamseek.config.specs import WatchSpec
from streamseek.models.profile import ModelProfile
from streamseek.search.queries.probes import Probe
from streamseek.search.queries.teaching import Example, best_wording
from streamseek.search.question import Question
from streamseek.search.words.says import Says
from streamseek.streams.layout import Selection

BETTER_BY = 0.02  # a score that is this much higher gives an open alert a new picture


@dataclass(frozen=True, eq=False)
class Watch:
    key: int  # which stays through a rename
    spec: WatchSpec
    selection: Selection
    probe: Probe | None = None  # with what its verdicts have taught
    untaught_probe: Probe | None = None
    query_digest: str = ""
    verdict_count: int = 0
    somebody: Probe | None = None  # which tells the people among subjects, for a watch that follows them
    says: Says | None = None

    @property
    def question(self) -> Question:
        return Question(self.probe, self.selection, says=self.says)

    def continues(self, other: Watch) -> bool:
        """A verdict, or an edit to the name, the sensitivity or the receivers, leaves open alerts open."""
        return (self.key, self.spec.kind, self.query_digest) == (other.key, other.spec.kind, other.query_digest)

    def explained(self, evidence: Evidence, vector: np.ndarray, kind: int, profile: ModelProfile) -> Evidence:
        """With the part that its score is from, and the words that the part matched."""
        assert self.untaught_probe
        example = Example(vector[None], np.array([kind], np.uint8))
        matched = (
            self.spec.query if self.spec.kind == "disappears" else best_wording(self.untaught_probe, example, profile)
        )
        return evidence._replace(example=example.to_bytes(), matched=matched or None)
