"""From a folder of unlabelled video to a file of weights."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from streamseek.common.errors import InvalidInput
from streamseek.config.settings import Method, checked
from streamseek.files.tracks import Embedder
from streamseek.ingest.files import videos_in
from streamseek.models.space import Space
from streamseek.research.datasets import read_dataset
from streamseek.research.datasets.dataset import source_video
from streamseek.research.training.fit import fit, require_torch
from streamseek.research.training.sequences import Sequences, held_out
from streamseek.search.memory.base import Memory, MemoryBank
from streamseek.search.memory.frame import CurrentFrame
from streamseek.search.memory.future import Form
from streamseek.search.pipeline import space_of

GAP_SECONDS = 2.0
TRAINING_STEPS = 400
HELD_OUT_SHARE = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    weights: str
    videos: int
    held_out_videos: int
    unreadable_videos: int
    future_cosine: float  # on the held-out videos, at uneven gaps
    frame_future_cosine: float  # the same for the current frame


def train(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    form: Form = "gate",
    gap_seconds: float = GAP_SECONDS,
    steps: int = TRAINING_STEPS,
    **method: Any,
) -> Training:
    require_torch()
    space = space_of(checked(Method, **method))
    out = Path(out)
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise InvalidInput(f"The weights cannot be written to {out}.")
    tracks, groups, unreadable = unlabelled_tracks(Path(folder), space)
    aside = held_out(groups, HELD_OUT_SHARE)
    check = Sequences([track for track, kept in zip(tracks, aside) if kept], gap_seconds)
    memory = fit([track for track, kept in zip(tracks, aside) if not kept], form, gap_seconds, steps)
    memory.save(out, space.id)
    cosines = (_future_cosine(each, check) for each in (memory, CurrentFrame()))
    return Training(str(out), len(tracks), int(aside.sum()), unreadable, *cosines)


def unlabelled_tracks(folder: Path, space: Space) -> tuple[list[np.ndarray], list[str], int]:
    """The tracks, the source video of each, and how many files were unreadable."""
    if not (videos := videos_in(folder)):
        raise InvalidInput(f"There is no video below {folder}")
    has_table = any((folder / name).exists() for name in ("clips.csv", "segments.csv"))
    groups = {video.path: video.group for video in (read_dataset(folder, subset="all").videos if has_table else ())}
    tracks, failures = Embedder(space).readable_tracks(videos)
    for failure in failures:
        log.warning("Skipped %s", failure)
    sources = [groups.get(path) or source_video(path) for path in tracks]
    return list(tracks.values()), sources, len(failures)


def _future_cosine(memory: Memory, sequences: Sequences) -> float:
    batch = sequences.batch(np.random.default_rng(0), 128, 48)
    bank = MemoryBank(memory)
    times = batch.elapsed_seconds[..., 0].cumsum(axis=0)
    outputs = np.stack([bank.update(np.arange(len(look)), look, seconds) for look, seconds in zip(batch.looks, times)])
    return float(np.vecdot(outputs, batch.futures)[batch.has_future].mean())
