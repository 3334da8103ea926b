import json

import numpy as np
import pytest
from support.server import refusal, run

from streamseek.common.arrays import unit
from streamseek.research.training.fit import fit
from streamseek.research.training.sequences import Sequences, held_out
from streamseek.research.training.synthetic import synthetic_tracks
from streamseek.research.training.train import _future_cosine
from streamseek.search.memory.frame import CurrentFrame
from streamseek.search.memory.future import lstm_cell


def test_the_cell_is_a_standard_lstm():
    import torch

    with torch.inference_mode():
        reference = torch.nn.LSTMCell(3, 3)
        (inputs, hidden, cell) = torch.randn(3, 2, 3)
        order = np.r_[3:6, 0:3, 9:12, 6:9]  # forget, input, output, candidate
        parts = {
            "input": reference.weight_ih,
            "recurrent": reference.weight_hh,
            "bias": reference.bias_ih + reference.bias_hh,
        }
        weights = {name: part.numpy()[order].T for name, part in parts.items()}
        ours = lstm_cell(np, weights, inputs.numpy(), hidden.numpy(), cell.numpy())
        np.testing.assert_allclose(ours, torch.stack(reference(inputs, (hidden, cell))), atol=1e-5)


@pytest.mark.parametrize("form", ["gate", "paper"])
def test_training_learns_to_see_through_noise(form):
    tracks = synthetic_tracks(unit(np.random.default_rng(0).normal(size=(30, 16))), 240, 40, noise=0.4)
    memory = fit(tracks[:200], form, 1, steps=80)
    unseen = Sequences(tracks[200:], 1)
    assert _future_cosine(memory, unseen) > _future_cosine(CurrentFrame(), unseen) + 0.03


def test_sequences_have_uneven_gaps_and_take_their_future_from_the_same_video():
    tracks = [np.column_stack([np.full(30, video), np.arange(30)]) for video in range(5)]
    batch = Sequences(tracks, 2).batch(np.random.default_rng(0), 16, 40)
    assert ((batch.futures - batch.looks)[batch.has_future] == [0, 4]).all()
    assert len(np.unique(batch.elapsed_seconds)) > 5


def test_a_source_video_is_never_on_both_sides():
    groups = np.array([f"source {n // 3}" for n in range(60)])
    aside = held_out(groups.tolist(), 0.1)
    assert aside.sum() == 6 and not set(groups[aside]) & set(groups[~aside])


def test_trained_weights_work_in_their_own_space_only(small_dataset, tmp_path):
    weights = tmp_path / "weights.safetensors"
    done = run("train", small_dataset, "--out", weights, "--gap", 0.5, "--steps", 5, "--json")
    assert json.loads(done.stdout)["videos"] == 6
    common = ["evaluate", small_dataset, "--streams", 3, "--memory", "future", "--weights", weights]
    assert json.loads(run(*common, "--json").stdout)["tap"] > 0.8
    assert "was trained in the space" in refusal(*common, "--space", "concepts")
