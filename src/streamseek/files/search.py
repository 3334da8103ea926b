"""Questions about video files: when does this happen, and which label fits?"""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from streamseek.common.errors import InvalidInput
from streamseek.common.masking import masked_text
from streamseek.common.text import several
from streamseek.config.settings import Method, checked
from streamseek.files.tracks import Embedder
from streamseek.ingest.files import STILL_SUFFIXES, duration_seconds, files_in
from streamseek.search.memory.base import STEP_SECONDS
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import MATCH, Probes
from streamseek.search.queries.query import Query
from streamseek.search.segments import segments

Videos = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Segment:
    video: str
    start: float
    end: float
    score: float
    match: bool


@dataclass(frozen=True)
class Classification:
    video: str
    label: str
    score: float


def scan(videos: Videos, query: str | Query, thorough: bool = False, **method: Any) -> list[Segment]:
    """The stretches that show the query, best first. A video with none gives its best stretch, with `match` false."""
    return segments_of(scores_over_time(videos, query, thorough, **method))


def scores_over_time(
    videos: Videos, query: str | Query, thorough: bool = False, **method: Any
) -> dict[str, np.ndarray]:
    """Each video's score at every half second."""
    query = query if isinstance(query, Query) else Query(query)
    paths = _paths(videos)
    pipeline = _pipeline(method)
    probes = Probes([pipeline.compiler.compile(query)])
    return {video: scores[:, 0] for video, scores in _played(paths, pipeline, probes, thorough)}


def segments_of(curves: dict[str, np.ndarray]) -> list[Segment]:
    found = [
        Segment(video, start * STEP_SECONDS, min(end * STEP_SECONDS, length), peak, peak >= MATCH)
        for video, scores in curves.items()
        for length in [max(duration_seconds(Path(video)), (len(scores) - 1) * STEP_SECONDS + 0.01)]
        for start, end, peak in segments(scores)
    ]
    return sorted(found, key=lambda segment: -segment.score)


def classify(videos: Videos, labels: Sequence[str], thorough: bool = False, **method: Any) -> list[Classification]:
    """Equation 8: each video gets the label whose score peaks highest."""
    if isinstance(labels, str) or not (labels := several(labels, "labels")):
        raise InvalidInput("Give a list of at least one label.")
    paths = _paths(videos)
    pipeline = _pipeline(method)
    compiler = pipeline.compiler_with(pipeline.method.query_form == "ambiguation", negatives=labels)
    probes = Probes([compiler.compile(Query(label)) for label in labels])
    peaks = ((video, scores.max(axis=0)) for video, scores in _played(paths, pipeline, probes, thorough))
    return [Classification(video, labels[int(peak.argmax())], float(peak.max())) for video, peak in peaks]


def _pipeline(method: dict[str, Any]) -> Pipeline:
    """A memory lags, which blurs the "when" and flattens peaks, so here the default is none."""
    return Pipeline(checked(Method, **(method | {"memory": method.get("memory") or "frame"})))


def _played(paths: list[Path], pipeline: Pipeline, probes: Probes, thorough: bool) -> Iterator[tuple[str, np.ndarray]]:
    row = np.zeros(1, int)
    failures = list[str]()
    for path, track in Embedder(pipeline.space, skim=not thorough).each_readable(paths, failures):
        index = pipeline.index()
        scores = np.empty((len(track), len(probes)), np.float32)
        for step, look in enumerate(track):
            if step and (look == track[step - 1]).all():  # skimmed over: the memory sees looks as it would live
                scores[step] = scores[step - 1]
            else:
                index.observe(row, look[None].astype(np.float32), np.array([step * STEP_SECONDS]))
                scores[step] = index.scores(probes, 1)
        yield str(path), scores
    nothing_read = len(failures) == len(paths)
    for failure in failures[nothing_read:]:
        log.warning("Left out: %s", failure)
    if nothing_read:
        raise InvalidInput(failures[0] if failures else "Give at least one video.")


def _paths(videos: Videos) -> list[Path]:
    """In a folder, whatever is not a still picture is tried, since recorders have names of their own for video."""
    given: list[Any] = list(videos) if isinstance(videos, Iterable) and not isinstance(videos, str) else [videos]
    if not all(isinstance(each, str | os.PathLike) for each in given):
        raise InvalidInput("Give the path of a video or a folder, or a list of such paths.")
    paths = []
    for path in map(Path, given):
        files = files_in(path) if path.is_dir() else [path] * path.is_file()
        found = [file for file in files if file == path or file.suffix.lower() not in STILL_SUFFIXES]
        if not found:
            raise InvalidInput(f"There is no video at {masked_text(str(path))}")
        if stills := sorted(set(files) - set(found)):
            others = f" and {len(stills) - 1} more" * (len(stills) > 1)
            log.warning("Left out, as still pictures: %s%s.", stills[0], others)
        paths += found
    return paths
