"""Whether a camera's subjects are known so well that following them is enough, with no new vectors."""

import math
from typing import NamedTuple

from streamseek.analysers.subjects.subject import Subject
from streamseek.ingest.pictures import Box

ENCODINGS = 2  # of a subject, before it counts as recognised. An alert needs two looks that agree
TRUSTED_SECONDS = 2.5  # after the last encoding. Longer saves more, and is slower to see what a subject does
RESHAPING = 1.35  # a subject that is this much wider or taller, or less so, has come closer or changed its pose


class Encoded(NamedTuple):
    box: Box
    times: int


class Recognition:
    def __init__(self) -> None:
        self._subjects: dict[int, Encoded] = {}
        self._encoded_at = -math.inf
        self._steady_looks = 0

    def note(self, subjects: list[Subject], seconds: float, is_steady: bool) -> None:
        """These were encoded."""
        times = {number: encoded.times for number, encoded in self._subjects.items()}
        is_same = is_steady and times.keys() <= {each.number for each in subjects}
        self._steady_looks = 1 + self._steady_looks * is_same
        self._subjects = {each.number: Encoded(each.box, times.get(each.number, 0) + 1) for each in subjects}
        self._encoded_at = seconds

    def covers(self, subjects: list[Subject], seconds: float) -> bool:
        """False if one has come or gone, or has changed."""
        return (
            seconds - self._encoded_at < TRUSTED_SECONDS
            and self._steady_looks >= ENCODINGS
            and {each.number for each in subjects} == self._subjects.keys()
            and all(_is_recognised(each.box, self._subjects[each.number]) for each in subjects)
        )


def _is_recognised(box: Box, encoded: Encoded) -> bool:
    growths = ((box[axis + 2] - box[axis]) / (encoded.box[axis + 2] - encoded.box[axis]) for axis in (0, 1))
    return encoded.times >= ENCODINGS and all(1 / RESHAPING < growth < RESHAPING for growth in growths)
