import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseek.arrays import unit
from streamseek.memory.frame import CurrentFrame
from streamseek.memory.pooling import MaxOfAll
from streamseek.memory.scene import SceneMean
from streamseek.memory.welling import Welling
from streamseek.queries.judge import Judge
from streamseek.queries.probes import Probe, Probes
from streamseek.retrieval.board import UNSEEN, Board
from streamseek.retrieval.following import ENTER, NOTHING, STAY, follow
from streamseek.retrieval.segments import segments
from streamseek.spaces.concepts import ConceptWords

JUDGE, AXES = Judge(ConceptWords()), np.eye(4, dtype=np.float32)
QUERIES = [Probe((JUDGE.text_term("", axis),)) for axis in AXES]


@pytest.mark.parametrize("memory", [SceneMean(), Welling(), MaxOfAll()])
@given(seed=st.integers(0, 1000))
def test_a_score_does_not_depend_on_other_queries_or_on_when_it_is_first_asked(memory, seed):
    looks = unit(np.random.default_rng(seed).normal(size=(6, 3, 4))).astype(np.float32)
    busy, quiet = Board(memory, JUDGE), Board(memory, JUDGE)
    for step, batch in enumerate(looks):
        busy.observe(np.arange(3), batch, np.full(3, step))
        quiet.observe(np.array([0]), batch[:1], np.array([step]))
        together = busy.scores(Probes(QUERIES), 3)
    assert quiet.scores(Probes(QUERIES[2:3]), 1)[0, 0] == pytest.approx(together[0, 2], rel=1e-4, abs=1e-7)


def test_max_acts_on_scores_and_forgets_with_its_stream():
    board, row = Board(MaxOfAll(), JUDGE), np.array([0])
    board.observe(row, AXES[:1], np.array([0]))
    board.observe(row, AXES[1:2], np.array([1]))
    assert (board.scores(Probes(QUERIES), 1)[0] > 0.9).tolist() == [True, True, False, False]
    board.forget(0)
    assert (board.scores(Probes(QUERIES), 2) == UNSEEN).all()
    board.observe(row, AXES[2:3], np.array([2]))
    for probes in (Probes(QUERIES), Probes(QUERIES[:3])):
        assert (board.scores(probes, 1)[0, :3] > 0.9).tolist() == [False, False, True]


def test_a_doubted_view_is_demoted_and_stops_matching():
    board = Board(CurrentFrame(), JUDGE)
    board.observe(np.arange(2), AXES[[0, 0]], np.zeros(2))
    board.doubt(np.array([0]), np.array([1.0]))
    doubted, trusted = board.scores(Probes(QUERIES[:1]), 2)[:, 0]
    assert doubted < 0.5 < trusted


def test_following_stays_switches_and_idles():
    weak = (STAY + ENTER) / 2
    steps = [(weak, 0), (0.6, 0.5), (0.6, 0.99), (weak, 0), (weak, 0.99), (0.9, 0), (0.01, weak)]
    shown, path = np.array([NOTHING]), []
    for scores in steps:
        shown = follow(shown, np.array(scores)[:, None])
        path += shown.tolist()
    assert path == [NOTHING, 0, 0, 0, 1, 0, NOTHING]


def test_segments():
    assert segments(np.array([0, 0.25, 0.75, 0.25, 0, 0.25, 0, 1])) == [(7, 8, 1), (1, 4, 0.75)]
    assert segments(np.array([0.01, 0.125, 0.1, 0.01])) == [(1, 3, 0.125)]
