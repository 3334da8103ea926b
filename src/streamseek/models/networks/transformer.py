"""The transformer block that every model here is made of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from streamseek.models.networks.graph import Graph

Weights = Callable[[str], np.ndarray]


@dataclass(frozen=True)
class LayerNames:
    """One model's variant of the block, and what its checkpoint calls each part."""

    heads: int
    query_key_value: tuple[str, ...]
    attention_out: str
    expand: str
    contract: str
    attention_norm: str
    mlp_norm: str
    norm_first: bool = True
    tanh_gelu: bool = False
    epsilon: float = 1e-6


class Transformer:
    """Adds a checkpoint's layers to a graph, by their names in the checkpoint."""

    def __init__(self, graph: Graph, weights: Weights, block: LayerNames) -> None:
        self._graph = graph
        self._weights = weights
        self._block = block

    def linear(self, value: str, *names: str) -> str:
        """The named layers side by side, as one matrix product."""
        weight, bias = (np.concatenate([self._weights(f"{n}.{part}") for n in names]) for part in ("weight", "bias"))
        return self._graph.linear(names[0], value, weight.reshape(len(weight), -1), bias)

    def norm(self, value: str, name: str) -> str:
        gain = self._weights(f"{name}.weight")
        bias = self._weights(f"{name}.bias")
        return self._graph.op("LayerNormalization", value, gain, bias, epsilon=self._block.epsilon)

    def blocks(self, value: str, prefix: str, count: int) -> str:
        for index in range(count):
            layer = f"{prefix}.{index}"
            value = self._residual(value, layer, self._block.attention_norm, self._attention)
            value = self._residual(value, layer, self._block.mlp_norm, self.mlp)
        return value

    def mlp(self, value: str, layer: str) -> str:
        hidden = self.linear(value, f"{layer}.{self._block.expand}")
        hidden = self._graph.op("ms.FastGelu" if self._block.tanh_gelu else "ms.Gelu", hidden)
        return self.linear(hidden, f"{layer}.{self._block.contract}")

    def _attention(self, value: str, layer: str) -> str:
        graph = self._graph
        block = self._block
        joined = self.linear(value, *(f"{layer}.{name}" for name in block.query_key_value))
        width = len(self._weights(f"{layer}.{block.attention_out}.bias"))
        thirds = [graph.op("Slice", joined, *np.array([[n * width], [(n + 1) * width], [2]])) for n in range(3)]
        mixed = graph.op("ms.MultiHeadAttention", *thirds, num_heads=block.heads)
        return self.linear(mixed, f"{layer}.{block.attention_out}")

    def _residual(self, value: str, layer: str, norm: str, branch: Callable[[str, str], str]) -> str:
        if self._block.norm_first:
            return self._graph.op("Add", value, branch(self.norm(value, f"{layer}.{norm}"), layer))
        return self.norm(self._graph.op("Add", value, branch(value, layer)), f"{layer}.{norm}")
