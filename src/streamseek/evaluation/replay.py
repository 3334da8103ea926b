"""Playing a layout through a board, as the live engine would."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from streamseek.evaluation.corpus import Corpus
from streamseek.evaluation.protocols import ENDED
from streamseek.looks.policy import LookPolicy
from streamseek.memory.base import STEP_SECONDS
from streamseek.queries.probes import Probes
from streamseek.recordings.tracks import SKETCHES_A_STEP
from streamseek.retrieval.board import UNSEEN, Board

TICK_SECONDS = STEP_SECONDS / SKETCHES_A_STEP


def replay(
    corpus: Corpus, layout: np.ndarray, board: Board, probes: Probes, looks_per_second: float | None = None
) -> np.ndarray:
    """Scores by time, stream and query. A stream that has ended, or is not scored just then, comes last."""
    steps = _within_budget(corpus, layout, board, looks_per_second) if looks_per_second else _all(corpus, layout, board)
    scores = np.empty((*layout.shape, len(probes)), np.float32)
    for step, rows in enumerate(steps):
        scores[step] = board.scores(probes, len(rows))
        scores[step, (rows == ENDED) | ~corpus.scored[rows]] = 2 * UNSEEN
    return scores


def _all(corpus: Corpus, layout: np.ndarray, board: Board) -> Iterator[np.ndarray]:
    for step, rows in enumerate(layout):
        live = np.flatnonzero(rows != ENDED)
        board.observe(live, corpus.vectors[rows[live]].astype(np.float32), np.full(len(live), step * STEP_SECONDS))
        yield rows


def _within_budget(corpus: Corpus, layout: np.ndarray, board: Board, rate: float) -> Iterator[np.ndarray]:
    """The look policy drives one encoder that takes 1 / `rate` a look. Scores are taken in the middle of each step."""
    policy, free_at = LookPolicy(), 0.0
    running: deque[tuple[float, int, np.ndarray, float]] = deque()
    for tick in range(len(layout) * SKETCHES_A_STEP):
        now, (step, moment) = tick * TICK_SECONDS, divmod(tick, SKETCHES_A_STEP)
        rows = layout[step]
        live = np.flatnonzero(rows != ENDED)
        for stream in np.flatnonzero((rows == ENDED) & (layout[max(step - 1, 0)] != ENDED)).tolist():
            policy.forget(stream)
        policy.observe(live, corpus.sketches[rows[live], moment], np.full(len(live), now))
        while running and running[0][0] <= now + TICK_SECONDS / 2:
            done_at, stream, vector, seen_at = running.popleft()
            policy.finish(stream, vector, done_at, 1 / rate)
            board.observe(np.array([stream]), vector[None], np.array([seen_at]))
        while free_at < now + TICK_SECONDS and (choice := policy.choose(now)):
            free_at = max(free_at, now) + 1 / rate
            running.append((free_at, choice.row, corpus.vectors[rows[choice.row]].astype(np.float32), now))
        if moment == SKETCHES_A_STEP // 2:
            board.doubt(live, policy.doubts[live])
            yield rows
