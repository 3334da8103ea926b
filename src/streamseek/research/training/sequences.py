"""Training examples that look like a live stream: videos joined by cuts, seen at uneven times."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streamseek.common.errors import InvalidInput
from streamseek.search.memory.base import STEP_SECONDS

MEAN_STRIDES = (1, 1, 1, 1.5, 2, 4, 8)  # in steps; each sequence draws one


@dataclass(frozen=True)
class Batch:
    """Axes: time, sequence, and then the vector."""

    looks: np.ndarray
    elapsed_seconds: np.ndarray
    futures: np.ndarray
    has_future: np.ndarray  # false where the gap runs past the end of the video


class Sequences:
    def __init__(self, tracks: Sequence[np.ndarray], gap_seconds: float) -> None:
        self._gap = max(round(gap_seconds / STEP_SECONDS), 1)
        self._lengths = np.array([len(track) for track in tracks])
        if self._lengths.max() <= self._gap:
            raise InvalidInput(f"No video is longer than the gap of {gap_seconds:g} s.")
        self._starts = self._lengths.cumsum() - self._lengths
        self.vectors = np.concatenate(tracks)

    def batch(self, random: np.random.Generator, count: int, length: int) -> Batch:
        strides = random.geometric(1 / random.choice(MEAN_STRIDES, count), (length, count))
        chances = self._lengths / self._lengths.sum()
        video = random.choice(len(chances), count, p=chances)
        place = random.integers(self._lengths[video])
        rows = []
        has_future = []
        for stride in strides:
            ended = place + stride >= self._lengths[video]
            video = np.where(ended, random.choice(len(chances), count, p=chances), video)
            place = np.where(ended, 0, place + stride)
            rows.append(self._starts[video] + place)
            has_future.append(place + self._gap < self._lengths[video])
        looks, futures = (self.vectors[at].astype(np.float32) for at in (rows, rows + self._gap * np.array(has_future)))
        return Batch(looks, (strides[..., None] * STEP_SECONDS).astype(np.float32), futures, np.array(has_future))


def held_out(groups: Sequence[str], share: float) -> np.ndarray:
    """Which items to keep from training. Clips of one source video stay on one side."""
    distinct = sorted(set(groups), key=lambda group: zlib.crc32(group.encode()))
    if len(distinct) < 2:
        raise InvalidInput("Training needs at least two source videos, so that one can be held out.")
    return np.isin(groups, distinct[: max(round(share * len(distinct)), 1)])
