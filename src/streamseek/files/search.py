"""Questions about video files: when does this happen, and which label fits?"""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from streamseek.analysers.registry import require_text_sources
from streamseek.common.errors import InvalidInput
from streamseek.common.masking import masked_text
from streamseek.common.text import reading_note, several
from streamseek.config.settings import Method, checked
from streamseek.config.specs import StreamSpec
from streamseek.files.looks import FileLook
from streamseek.files.tracks import Embedder, with_progress
from streamseek.files.words import transcript_of
from streamseek.ingest.files import STILL_SUFFIXES, Unreadable, duration_seconds, files_in
from streamseek.ingest.pictures import Box
from streamseek.search.index import SceneIndex
from streamseek.search.memory.base import STEP_SECONDS
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import MATCH, Probe, probes_of
from streamseek.search.queries.query import Query, picture_query
from streamseek.search.queries.scenes import box_in
from streamseek.search.question import Question
from streamseek.search.segments import segments
from streamseek.search.words.says import Says, says_of
from streamseek.search.words.transcript import HOLD_SECONDS, Quote, quoting
from streamseek.streams.layout import Selection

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
    text: str | None = None  # the words around what `says` found
    text_from: str | None = None  # "captions", "speech" or "screen"
    text_at: float | None = None  # in seconds of playing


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
    quotes: Sequence[Quote] | None = None  # None unless words were asked for


def scan(
    videos: Videos,
    query: str | Query | None = None,
    thorough: bool = False,
    *,
    says: str | Iterable[str] | None = None,
    text_from: str | Iterable[str] | None = None,
    **method: Any,
) -> list[Segment]:
    """The stretches that show the query and say the words, best first.

    A video with none gives its best stretch, with `match` false, unless it never says the words.
    """
    return segments_of(scores_over_time(videos, query, thorough, says, text_from, **method))


def scores_over_time(
    videos: Videos,
    query: str | Query | None,
    thorough: bool = False,
    says: object = None,
    text_from: object = None,
    **method: Any,
) -> dict[str, Curve]:
    words = says_of(says)
    if not isinstance(query, Query):
        query = picture_query(words is not None, query, None, ())
    if text_from is not None and not words:
        raise InvalidInput("`text_from` tells where to look for the words of `says`. Give those too.")
    paths = _paths(videos)
    pipeline = _pipeline(method)
    probe = pipeline.compiler.compile(query) if query else None
    if probe and query and (note := reading_note(probe.understood, query.text)):
        log.info(note)
    for warning in Question(probe, Selection(), says=words).warnings:
        log.warning(warning)
    quotes = _quotes(paths, words, text_from, pipeline.method) if words else {}
    if not probe:
        return {video: _curve_of_words(Path(video), own) for video, own in quotes.items()}
    readable = _readable([*map(Path, quotes)] if words else paths, pipeline, thorough)
    curves = {video: _curve(looks, pipeline, probe) for video, looks in readable}
    if not words:
        return curves
    return {video: _where_said(curve, quotes[video], HOLD_SECONDS) for video, curve in curves.items()}


def segments_of(curves: dict[str, Curve]) -> list[Segment]:
    found = []
    for video, (scores, boxes, quotes) in curves.items():
        length = max(duration_seconds(Path(video)), (len(scores) - 1) * STEP_SECONDS + 0.01)
        for start, end, peak in segments(scores) if quotes is None or scores.any() else ():
            box = boxes[start + int(scores[start:end].argmax())]
            span = start * STEP_SECONDS, min(end * STEP_SECONDS, length)
            said = (quote for quote in quotes or () if quote.start < span[1])
            quote = min(said, key=lambda quote: abs(quote.start - span[0]), default=None)
            found.append(Segment(video, *span, peak, peak >= MATCH, box, **quoting(quote)))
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
        scores, boxes, _ = _curve(looks, pipeline, probes.key[best])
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
    _report(failures, paths)


def _quotes(paths: list[Path], says: Says, text_from: object, method: Method) -> dict[str, list[Quote]]:
    sources = checked(StreamSpec, name="file", text_from=text_from).text_from
    require_text_sources(sources)
    failures = list[str]()
    found = {}
    has_words = False
    for path in with_progress(paths, "Reading words"):
        try:
            transcript = transcript_of(path, sources, method.speech_model)
        except Unreadable as error:
            failures.append(str(error))
        else:
            found[str(path)] = transcript.quotes(says)
            has_words |= not transcript.is_empty
    _report(failures, paths)
    if not has_words and sources == ("captions",):
        log.warning("There are no captions to search. Try --text-from speech, or --text-from screen.")
    return found


def _curve_of_words(video: Path, quotes: list[Quote]) -> Curve:
    seconds = duration_seconds(video)
    steps = int((seconds if math.isfinite(seconds) else max((each.end for each in quotes), default=0)) / STEP_SECONDS)
    steps = max([steps, *(int(each.start / STEP_SECONDS) for each in quotes)]) + 1
    boxes: list[Box | None] = [None] * steps
    for quote in quotes:
        boxes[int(quote.start / STEP_SECONDS)] = quote.last.box
    return _where_said(Curve(np.ones(steps, np.float32), boxes), quotes, 0)


def _where_said(curve: Curve, quotes: list[Quote], hold_seconds: float) -> Curve:
    is_said = np.zeros(len(curve.scores), bool)
    for quote in quotes:
        is_said[int(quote.start / STEP_SECONDS) : int((quote.end + hold_seconds) / STEP_SECONDS) + 1] = True
    return Curve(curve.scores * is_said, curve.boxes, quotes)


def _report(failures: list[str], paths: list[Path]) -> None:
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
