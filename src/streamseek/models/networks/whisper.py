"""The two halves of Whisper. Positions and tokens are looked up outside the graphs."""

from dataclasses import replace

import numpy as np

from streamseek.models.networks.graph import Graph
from streamseek.models.networks.transformer import LayerNames, Transformer, Weights

HEAD_WIDTH = 64
BANDS = 80  # of the mel spectrogram
TOKENS = "decoder.embed_tokens.weight"
BLOCK = LayerNames(
    heads=0,  # by the model's size
    query_key_value=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    attention_out="self_attn.out_proj",
    expand="fc1",
    contract="fc2",
    attention_norm="self_attn_layer_norm",
    mlp_norm="final_layer_norm",
    epsilon=1e-5,
)


class Whisper:
    def __init__(self, graph: Graph, weights: Weights, layers: int) -> None:
        self._graph = graph
        self._weights = weights
        self._count = layers
        self._width = weights("encoder.layer_norm.bias").size
        self._heads = self._width // HEAD_WIDTH
        self._layers = Transformer(graph, weights, replace(BLOCK, heads=self._heads))

    def encoder(self) -> list[str]:
        """Gives the keys and the values by which each layer of the decoder attends to the sound."""
        graph = self._graph
        value = graph.input("spectrogram", [1, BANDS, "frames"])
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            kernel = self._weights(f"{name}.weight"), self._weights(f"{name}.bias")
            value = graph.op("ms.Gelu", graph.op("Conv", value, *kernel, pads=[1, 1], strides=[stride]))
        positions = graph.input("positions", ["steps", self._width])
        value = graph.op("Add", graph.op("Transpose", value, perm=[0, 2, 1]), positions)
        value = self._layers.norm(self._layers.blocks(value, "encoder.layers", self._count), "encoder.layer_norm")
        names = [f"decoder.layers.{layer}.encoder_attn.{part}_proj" for layer in range(self._count) for part in "kv"]
        by_head = np.array([1, -1, self._heads, HEAD_WIDTH])
        split = [graph.op("Reshape", self._layers.linear(value, name), by_head) for name in names]
        return [graph.op("Transpose", each, perm=[0, 2, 1, 3]) for each in split]

    def decoder(self) -> list[str]:
        """Gives the logits of what follows the last token, and then the next call's inputs `past0` and so on."""
        graph = self._graph
        layers = self._layers
        value = graph.input("tokens", [1, "new", self._width])
        mask = graph.input("mask", [1, 1, "new", "all"])
        present: list[str] = []
        for index in range(self._count):
            layer = f"decoder.layers.{index}"
            normed = layers.norm(value, f"{layer}.self_attn_layer_norm")
            sound = []
            for part in "kv":
                past = graph.input(f"past{len(present)}", [1, "old", self._width])
                sound.append(graph.input(f"sound{len(present)}", [1, self._heads, "steps", HEAD_WIDTH]))
                present.append(
                    graph.op("Concat", past, layers.linear(normed, f"{layer}.self_attn.{part}_proj"), axis=1)
                )
            value = graph.op("Add", value, self._attend(normed, f"{layer}.self_attn", *present[-2:], "", "", mask))
            normed = layers.norm(value, f"{layer}.encoder_attn_layer_norm")
            value = graph.op("Add", value, self._attend(normed, f"{layer}.encoder_attn", *sound))
            value = graph.op("Add", value, layers.mlp(layers.norm(value, f"{layer}.final_layer_norm"), layer))
        last = layers.norm(graph.op("Gather", value, np.array(-1), axis=1), "decoder.layer_norm")
        return [layers.linear(last, TOKENS.removesuffix(".weight")), *present]

    def _attend(self, value: str, name: str, *operands: str) -> str:
        query = self._layers.linear(value, f"{name}.q_proj")
        mixed = self._graph.op("ms.MultiHeadAttention", query, *operands, num_heads=self._heads)
        return self._layers.linear(mixed, f"{name}.out_proj")
