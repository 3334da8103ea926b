"""A data set as arrays: one row for each half second of each video."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from streamseek.files.tracks import SKETCHES_A_STEP, Embedder, sketch_track, with_progress
from streamseek.models.space import Space
from streamseek.research.datasets.dataset import Dataset, Video, label_key
from streamseek.search.memory.base import STEP_SECONDS

VALIDATION_SHARE = 0.4

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    space: Space
    labels: tuple[str, ...]
    paths: list[Path]
    lengths: np.ndarray  # of each video, in steps
    vectors: np.ndarray
    truth: np.ndarray  # a column for each label
    scored: np.ndarray  # false in stretches that the annotators marked as ambiguous
    missing: tuple[str, ...] = ()

    @cached_property
    def rows(self) -> list[np.ndarray]:
        """Of each video."""
        return np.split(np.arange(len(self.vectors)), self.lengths.cumsum()[:-1])

    @cached_property
    def glances(self) -> np.ndarray:
        """What a glance gives in place of each of the `vectors`."""
        tracks = Embedder(self.space, glance=self.space.profile.glance).tracks(self.paths)
        return np.concatenate([_fitted(track, length) for track, length in zip(tracks, self.lengths)])

    @cached_property
    def sketches(self) -> np.ndarray:
        """Axes: row, moment within its step, sketch."""
        videos = with_progress(list(zip(self.paths, self.lengths)), "Sketching videos")
        sketches = np.concatenate([_fitted(sketch_track(path), length * SKETCHES_A_STEP) for path, length in videos])
        return sketches.reshape(len(self.vectors), SKETCHES_A_STEP, -1)

    def split(self, which: str) -> Corpus:
        """Keep only the `validation` or the `test` queries: 40 and 60 in a hundred, as in AN-L."""
        order = np.random.default_rng(0).permutation(len(self.labels))
        edge = max(round(VALIDATION_SHARE * len(order)), 1)
        kept = np.sort({"all": order, "validation": order[:edge], "test": order[min(edge, len(order) - 1) :]}[which])
        return replace(self, labels=tuple(self.labels[at] for at in kept), truth=self.truth[:, kept])


def load_corpus(dataset: Dataset, space: Space) -> Corpus:
    tracks, failures = Embedder(space).readable_tracks([video.path for video in dataset.videos])
    if missing := (*dataset.missing, *failures):
        total = len(dataset.videos) + len(dataset.missing)
        log.warning("%d of %d videos are missing or unreadable, such as %s", len(missing), total, missing[0])
    videos = [video for video in dataset.videos if video.path in tracks]
    lengths = [max(round(v.seconds / STEP_SECONDS), 1) if v.seconds else len(tracks[v.path]) for v in videos]
    columns = {label: column for column, label in enumerate(dataset.labels)}
    marks = np.concatenate([_marks(video, length, columns) for video, length in zip(videos, lengths)])
    vectors = np.concatenate([_fitted(tracks.pop(video.path), length) for video, length in zip(videos, lengths)])
    truth = marks[:, :-1]
    scored = ~marks[:, -1] | marks[:, :-1].any(axis=1)
    return Corpus(space, dataset.labels, [v.path for v in videos], np.array(lengths), vectors, truth, scored, missing)


def _marks(video: Video, length: int, columns: dict[str, int]) -> np.ndarray:
    """A column for each label, and a last one for ambiguous stretches."""
    marks = np.zeros((length, len(columns) + 1), bool)
    times = np.arange(length) * STEP_SECONDS
    for entry in video.entries:
        column = columns[label_key(entry.label)] if entry.label else -1
        marks[:, column] |= (times >= entry.start) & (times < entry.end)
    return marks


def _fitted(track: np.ndarray, length: int) -> np.ndarray:
    return track[np.minimum(np.arange(length), len(track) - 1)]
