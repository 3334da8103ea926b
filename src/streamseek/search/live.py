"""What the live views show now: observations go in, and scores come out."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from streamseek.analysers.observation import Observations, Quality
from streamseek.common.arrays import grown
from streamseek.common.errors import Unavailable
from streamseek.ingest.pictures import Box
from streamseek.search.attention import Attention
from streamseek.search.cuts import PendingCuts
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import Matches, Probes, probes_of
from streamseek.search.queries.scenes import box_in
from streamseek.search.question import Question
from streamseek.search.surprise import Surprise
from streamseek.search.words.live import LiveWords
from streamseek.search.words.transcript import Quote
from streamseek.streams.consumer import Consumer
from streamseek.streams.layout import View, rows_of
from streamseek.streams.registry import Registry, Snapshot


@dataclass(frozen=True)
class Scored(Snapshot):
    surprise: np.ndarray  # of each view
    scores: np.ndarray  # of each view, for each query asked
    slots: np.ndarray  # of the part that each score is from
    kinds: np.ndarray  # of each view's slots
    boxes: np.ndarray

    def box(self, row: int, query: int = 0) -> Box | None:
        return box_in(self.boxes[row], self.slots[row, query]) if self.slots.size else None

    def of_streams(self, rows: Iterable[int]) -> np.ndarray:
        """For each view, whether its stream has one of these rows."""
        return np.isin(self.layout.owners, list(rows))


@dataclass(frozen=True)
class Answer:
    """A view scores 0 unless its stream says the words that were asked for."""

    snapshot: Scored
    scores: np.ndarray  # of each view
    ranking: np.ndarray  # the same, as demoted after cuts
    quotes: dict[int, Quote]  # by the stream's row

    def box(self, view: View) -> Box | None:
        """Without a picture query, that of the words."""
        quote = self.quotes.get(view.stream.row)
        return quote.last.box if quote and not self.snapshot.slots.size else self.snapshot.box(view.row)


class LiveScores(Consumer):
    def __init__(self, registry: Registry, pipeline: Pipeline, words: LiveWords, attention: Attention) -> None:
        self.words = words
        self.attention = attention
        self._registry = registry
        self._index = pipeline.index()
        self._surprise = Surprise(pipeline.space.profile)
        self._surprise_scores = np.zeros(0, np.float32)
        registry.subscribe(self)

    @property
    def version(self) -> int:
        return self._registry.version

    def snapshot(self, probes: Probes | None = None) -> Scored:
        with self._registry.lock:
            snapshot = self._registry.snapshot()
            size = len(snapshot.rows)
            matches = (
                self._index.matches(probes, size)
                if probes
                else Matches(np.zeros((size, 0), np.float32), np.zeros((size, 0), np.uint8))
            )
            self._surprise_scores = grown(self._surprise_scores, size)
            surprise = self._surprise_scores[:size].copy()
            return Scored(snapshot.layout, snapshot.rows, surprise, *matches, *self._index.parts(size))

    def answer(self, question: Question) -> Answer:
        probes = probes_of(question.probe) if question.probe else None
        self.attention.note(question.selection)
        with self._registry.lock:
            snapshot = self.snapshot(probes)
            quotes = self.words.quotes(question.says) if question.says else {}
            scores = ranking = snapshot.scores if probes else np.ones((len(snapshot.rows), 1), np.float32)
            if probes:
                cuts = PendingCuts(snapshot.rows["cut_likelihood"], snapshot.rows["cut_delay_seconds"])
                ranking = self._index.demoted(probes, scores, cuts)
        is_said = snapshot.of_streams(quotes) if question.says else True
        return Answer(snapshot, scores[:, 0] * is_said, ranking[:, 0] * is_said, quotes)

    def vector(self, name: str) -> np.ndarray:
        with self._registry.lock:
            stream = self._registry.named(name)
            if not self._registry.row_of(stream)["live"]:
                raise Unavailable(f"The stream {name!r} is not live.")
            return self._index.vector(stream.row)

    def sample(self, most_views: int) -> np.ndarray:
        """The vectors of some live views, spread evenly over them, and of their subjects."""
        with self._registry.lock:
            rows = np.flatnonzero(self._registry.snapshot().rows["live"])
            step = len(rows) // most_views + 1
            return self._index.leading_vectors(rows[::step]) if len(rows) else np.zeros(0)

    def observe(self, observations: Observations, views: list[View]) -> None:
        rows = rows_of(views)
        self._index.end_scenes(rows, self._registry.cut_likelihoods(rows))
        is_glance = observations.quality == Quality.GLANCE
        self._index.observe(rows, observations.vector, observations.seconds, observations.parts.tolist(), is_glance)
        surprise = self._surprise.update(rows, observations.vector, observations.seconds, observations.quality)
        self._surprise_scores = grown(self._surprise_scores, rows.max() + 1)
        self._surprise_scores[rows] = surprise

    def interrupt(self, row: int) -> None:
        self._index.forget(row)

    def forget(self, row: int) -> None:
        self._index.forget(row)
        self._surprise.forget(row)
