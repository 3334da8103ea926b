"""Equation 5: fitting an LSTM to the cosine between its output and the vector Δt later."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from streamseek.common.errors import InvalidInput, MissingExtra
from streamseek.files.tracks import with_progress
from streamseek.research.training.sequences import Batch, Sequences
from streamseek.search.memory.future import GATE_INPUTS, STEPS, Form, FutureMemory

UNITS = {"gate": 16, "paper": 256}
LEARNING_RATES = {"gate": 0.02, "paper": 0.003}
SEQUENCES = 32  # in a batch. More gives steadier steps, and slower ones
LENGTH = 32  # looks in each, which bounds how far back the memory learns to use
WIDEST_SPACE = 4096  # a wider one is refused, since its weights would take too long to learn


def require_torch() -> ModuleType:
    try:
        import torch
    except ImportError:
        raise MissingExtra("Training", "research") from None
    return torch


def fit(tracks: Sequence[np.ndarray], form: Form, gap_seconds: float, steps: int, seed: int = 0) -> FutureMemory:
    torch = require_torch()
    random = np.random.default_rng(seed)
    if tracks[0].shape[1] > WIDEST_SPACE:
        raise InvalidInput("Future supervision works on dense vectors. Use the space `concepts`.")
    sequences = Sequences(tracks, gap_seconds)
    start = FutureMemory(form, _initial_weights(form, sequences.vectors, random))
    weights = {name: torch.tensor(array, requires_grad=name != "centre") for name, array in start.weights.items()}
    optimizer = torch.optim.AdamW(weights.values(), LEARNING_RATES[form])
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in with_progress(range(steps), f"Training ({form}, {gap_seconds:g} s ahead)"):
        optimizer.zero_grad()
        _loss(torch, start, weights, sequences.batch(random, SEQUENCES, LENGTH)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        schedule.step()
    return FutureMemory(form, {name: tensor.detach().numpy() for name, tensor in weights.items()})


def _loss(torch: ModuleType, memory: FutureMemory, weights: dict[str, Any], batch: Batch) -> Any:
    state = [torch.from_numpy(part) for part in memory.blank(*batch.looks.shape[1:])]
    outputs = []
    for look, seconds in zip(torch.from_numpy(batch.looks), torch.from_numpy(batch.elapsed_seconds)):
        state, output = STEPS[memory.form](torch, weights, state, look, seconds)
        outputs.append(output)
    errors = 1 - (torch.stack(outputs) * torch.from_numpy(batch.futures)).sum(2)
    return errors[torch.from_numpy(batch.has_future)].sum() / max(batch.has_future.sum(), 1)


def _initial_weights(form: Form, vectors: np.ndarray, random: np.random.Generator) -> dict[str, np.ndarray]:
    def layer(inputs: int, outputs: int) -> np.ndarray:
        return random.standard_normal((inputs, outputs), np.float32) / np.float32(inputs) ** 0.5

    units = UNITS[form]
    width = vectors.shape[1]
    inputs, outputs = (GATE_INPUTS, 1) if form == "gate" else (width + 1, width)
    weights = {
        "input": layer(inputs, 4 * units),
        "recurrent": layer(units, 4 * units) / 2,
        "bias": np.zeros(4 * units, np.float32),
        "output": layer(units, outputs) / 20,
        "output_bias": np.zeros(outputs, np.float32),
    }
    return weights | ({"centre": vectors.mean(axis=0, dtype=np.float32)} if form == "paper" else {})
