import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseek.arrays import unit
from streamseek.memory.base import MemoryBank
from streamseek.memory.frame import CurrentFrame
from streamseek.memory.scene import SceneMean

MEMORIES = [CurrentFrame(), SceneMean()]


def noisy(vector, count, noise, seed=0):
    return unit(vector + np.random.default_rng(seed).normal(0, noise, (count, len(vector)))).astype(np.float32)


def outputs(memory, looks, seconds=None):
    bank, seconds = MemoryBank(memory), np.arange(len(looks)) / 2 if seconds is None else seconds
    return np.concatenate([bank.update(np.array([0]), look[None], np.array([t])) for look, t in zip(looks, seconds)])


@pytest.mark.parametrize("memory", MEMORIES, ids=lambda memory: type(memory).__name__)
@given(seed=st.integers(0, 1000))
def test_a_stream_is_unaffected_by_its_neighbours_and_by_its_rows_last_owner(memory, seed):
    random = np.random.default_rng(seed)
    looks, seconds = np.abs(noisy(np.ones(8), 30, 0.5, seed)).reshape(10, 3, 8), random.exponential(1, 10).cumsum()
    bank = MemoryBank(memory)
    bank.update(np.array([4]), looks[-1, :1], np.array([-1.0]))
    bank.forget(4)
    together = [bank.update(np.array([4, 0, 2]), batch, np.full(3, t))[0] for batch, t in zip(looks, seconds)]
    np.testing.assert_allclose(together, outputs(memory, looks[:, 0], seconds), atol=1e-5)


def test_scene_mean_steadies_a_scene_and_restarts_at_a_cut():
    first, second = np.eye(64)[:2]
    looks = np.concatenate([noisy(first, 10, 0.03), noisy(second, 1, 0.03, 1)])
    remembered = outputs(SceneMean(), looks)
    assert 1 - remembered[9] @ first < (1 - looks[9] @ first) / 4
    assert remembered[10] @ looks[10] > 0.999


def test_scene_mean_follows_a_small_change_on_a_still_camera():
    empty, entered = np.eye(64)[0], unit(np.eye(64)[0] + 0.5 * np.eye(64)[1])
    looks = np.concatenate([noisy(empty, 60, 0.005), noisy(entered, 1, 0.005)])
    assert outputs(SceneMean(), looks)[-1] @ entered > 0.995
