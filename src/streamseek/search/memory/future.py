"""Future supervision (2017, equation 4): an LSTM trained to predict what a stream will show.

The equations take an array module, so that training runs them in PyTorch and the engine in NumPy.
"""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from streamseek.common.errors import InvalidInput
from streamseek.search.memory.base import Memory, MemoryState, or_one_step, zeros

Form = Literal["gate", "paper"]
Array = Any  # NumPy's or PyTorch's
GATE_INPUTS = 6


def lstm_cell(xp: ModuleType, weights: Mapping[str, Array], inputs: Array, hidden: Array, cell: Array) -> Array:
    gates = inputs @ weights["input"] + hidden @ weights["recurrent"] + weights["bias"]
    size = hidden.shape[1]
    opened = _sigmoid(xp, gates[:, : 3 * size])
    cell = opened[:, :size] * cell + opened[:, size : 2 * size] * xp.tanh(gates[:, 3 * size :])
    return opened[:, 2 * size :] * xp.tanh(cell), cell


def paper_step(xp: ModuleType, weights: Mapping[str, Array], state: Array, look: Array, seconds: Array) -> Array:
    """The paper's form: the LSTM reads the vector and outputs a vector. It needs many hours of video."""
    hidden, cell = state
    spread = (look - weights["centre"]) * look.shape[1] ** 0.5
    hidden, cell = lstm_cell(xp, weights, xp.concatenate([spread, xp.log1p(seconds)], 1), hidden, cell)
    return (hidden, cell), _unit(hidden @ weights["output"] + weights["output_bias"] + weights["centre"])


def gate_step(xp: ModuleType, weights: Mapping[str, Array], state: Array, look: Array, seconds: Array) -> Array:
    """The LSTM sees only distances and says how much of the new look to mix in.

    Its output is always a mean of real looks, so a subject missing from the training video stays intact.
    """
    hidden, cell, mean, previous = state
    distances = xp.stack([1 - (look * other).sum(1) for other in (previous, _unit(mean))], 1).clip(0, 2)
    first = (1 - (previous * previous).sum(1))[:, None].round()
    inputs = xp.concatenate([5 * distances - 1, xp.log(distances + 0.01) + 2, xp.log1p(seconds), first], 1)
    hidden, cell = lstm_cell(xp, weights, inputs, hidden, cell)
    mean = mean + _sigmoid(xp, hidden @ weights["output"] + weights["output_bias"] + 20 * first) * (look - mean)
    return (hidden, cell, mean, look), _unit(mean)


STEPS = {"gate": gate_step, "paper": paper_step}


class FutureMemory(Memory):
    def __init__(self, form: Form, weights: Mapping[str, np.ndarray]) -> None:
        self.form = form
        self.weights = dict(weights)

    def blank(self, count: int, width: int) -> MemoryState:
        size = len(self.weights["recurrent"])
        return zeros(count, size, size, *([width, width] if self.form == "gate" else []))

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        return STEPS[self.form](np, self.weights, state, features, or_one_step(elapsed_seconds))

    def save(self, path: Path, space_id: str) -> None:
        path.write_bytes(save(self.weights, {"format": "1", "form": self.form, "space": space_id}))

    @classmethod
    def load(cls, path: Path, space_id: str) -> FutureMemory:
        try:
            with safe_open(path, "np") as file:
                about = file.metadata() or {}
            weights = load_file(path)
        except (OSError, SafetensorError) as error:
            raise InvalidInput(f"Cannot read the weights {path}: {error}") from None
        if about.get("form") not in STEPS:
            raise InvalidInput(f"{path} was not written by `streamseek train`.")
        if about["space"] != space_id:
            raise InvalidInput(
                f"{path} was trained in the space '{about['space']}', not in '{space_id}'. Check --space."
            )
        return cls(about["form"], weights)


def _sigmoid(xp: ModuleType, values: Array) -> Array:
    return 0.5 + 0.5 * xp.tanh(0.5 * values)


def _unit(vectors: Array) -> Array:
    return vectors / ((vectors * vectors).sum(1)[:, None] + 1e-12) ** 0.5
