"""Questions about video files: when does this happen, and which label fits?"""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from streamseek.common.errors import InvalidInput
from streamseek.common.masking import masked_text
from streamseek.common.text import reading_note, several
from streamseek.config.settings import Method, checked
from streamseek.files.looks import FileLook
from streamseek.files.tracks import Embedder
from streamseek.ingest.files import STILL_SUFFIXES, duration_seconds, files_in
from streamseek.ingest.pictures import Box
from streamseek.search.index import SceneIndex
from streamseek.search.memory.base import STEP_SECONDS
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import MATCH, Probe, probes_of
from streamseek.search.queries.query import Query
from streamseek.search.queries.scenes import box_in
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
    box: Box | None = None  # of what matched at the peak, in shares of the frame; None for the whole view


@dataclass(frozen=True)
class Classification:
    video: str
    label: str
    score: float
    box: Box | None = None


class Curve(NamedTuple):
    """A value for every half second."""

    scores: np.ndarray
    boxes: list[Box | None]


def scan(videos: Videos, query: str | Query, thorough: bool = False, **method: Any) -> list[Segment]:
    """The stretches that show the query, best first. A video with none gives its best stretch, with `match` false."""
    return segments_of(scores_over_time(videos, query, thorough, **method))


def scores_over_time(videos: Videos, query: str | Query, thorough: bool = False, **method: Any) -> dict[str, Curve]:
    query = query if isinstance(query, Query) else Query(query)
    paths = _paths(videos)
    pipeline = _pipeline(method)
    probe = pipeline.compiler.compile(query)
    if note := reading_note(probe.understood, query.text):
        log.info(note)
    for warning in probe.warnings:
        log.warning(warning)
    return {video: _curve(looks, pipeline, probe) for video, looks in _readable(paths, pipeline, thorough)}


def segments_of(curves: dict[str, Curve]) -> list[Segment]:
    found = []
    for video, (scores, boxes) in curves.items():
        length = max(duration_seconds(Path(video)), (len(scores) - 1) * STEP_SECONDS + 0.01)
        for start, end, peak in segments(scores):
            box = boxes[start + int(scores[start:end].argmax())]
            found.append(
                Segment(video, start * STEP_SECONDS, min(end * STEP_SECONDS, length), peak, peak >= MATCH, box)
            )
    return sorted(found, key=lambda segment: -segment.score)


def classify(videos: Videos, labels: Sequence[str], thorough: bool = False, **method: Any) -> list[Classification]:
    """Equation 8: each video gets the label whose agreement peaks highest, and that label's best score."""
    if isinstance(labels, str) or not (labels := several(labels, "labels")):
        raise InvalidInput("Give a list of at least one label.")
    paths = _paths(videos)
    pipeline = _pipeline(method)
    compiler = pipeline.compiler_with(pipeline.method.query_form == "ambiguation", negatives=labels)
    probes = compiler.compile_labels(labels)
    found = []
    for video, looks in _readable(paths, pipeline, thorough):
        best = int(
            np.max([index.agreement(probes, 0) for _, index in _played(looks, pipeline.index())], axis=0).argmax()
        )
        scores, boxes = _curve(looks, pipeline, probes.key[best])
        found.append(Classification(video, labels[best], float(scores.max()), boxes[scores.argmax()]))
    return found


def _pipeline(method: dict[str, Any]) -> Pipeline:
    """A memory lags, which blurs the "when" and flattens peaks, so here the default is none."""
    return Pipeline(checked(Method, **(method | {"memory": method.get("memory") or "frame"})))


def _curve(looks: list[FileLook], pipeline: Pipeline, probe: Probe) -> Curve:
    probes = probes_of(probe)
    scores: list[float] = []
    boxes: list[Box | None] = []
    for look, index in _played(looks, pipeline.index()):
        matches = index.matches(probes, 1)
        scores += [matches.scores[0, 0]] * look.steps
        _, of_slots = index.parts(1)
        boxes += [box_in(of_slots[0], matches.slots[0, 0])] * look.steps
    return Curve(np.array(scores, np.float32), boxes)


def _played(looks: list[FileLook], index: SceneIndex) -> Iterator[tuple[FileLook, SceneIndex]]:
    """The memory sees the looks as it would live, and not the steps that were skimmed over."""
    step = 0
    for look in looks:
        index.observe(np.zeros(1, int), look.vector[None], np.array([step * STEP_SECONDS]), [look.parts])
        step += look.steps
        yield look, index


def _readable(paths: list[Path], pipeline: Pipeline, thorough: bool) -> Iterator[tuple[str, list[FileLook]]]:
    failures = list[str]()
    for path, looks in Embedder(pipeline.space, skim=not thorough).each_readable(paths, failures):
        yield str(path), list(looks)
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
