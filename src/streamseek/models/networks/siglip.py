"""The two towers of SigLIP 2 base. Picture positions and word tokens are looked up outside the graph."""

import numpy as np

from streamseek.models.networks.graph import Graph
from streamseek.models.networks.transformer import LayerNames, Transformer, Weights

WIDTH = 768
LAYERS = 12
HEADS = 12
POSITIONS = "vision_model.embeddings.position_embedding.weight"
TOKENS = "text_model.embeddings.token_embedding.weight"
BLOCK = LayerNames(
    heads=HEADS,
    query_key_value=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    attention_out="self_attn.out_proj",
    expand="mlp.fc1",
    contract="mlp.fc2",
    attention_norm="layer_norm1",
    mlp_norm="layer_norm2",
    tanh_gelu=True,
)


def image_tower(graph: Graph, weights: Weights) -> str:
    layers = Transformer(graph, weights, BLOCK)
    patches = layers.linear(graph.input("patches", [1, "tokens", WIDTH]), "vision_model.embeddings.patch_embedding")
    tokens = graph.op("Add", patches, graph.input("positions", ["tokens", WIDTH]))
    tokens = layers.blocks(tokens, "vision_model.encoder.layers", LAYERS)
    tokens = layers.norm(tokens, "vision_model.post_layernorm")
    pooled = layers.linear(_attention_pool(graph, weights, tokens), "vision_model.head.attention.out_proj")
    return graph.op("Add", pooled, layers.mlp(layers.norm(pooled, "vision_model.head.layernorm"), "vision_model.head"))


def text_tower(graph: Graph, weights: Weights) -> str:
    layers = Transformer(graph, weights, BLOCK)
    positions = weights("text_model.embeddings.position_embedding.weight")
    tokens = graph.op("Add", graph.input("tokens", [1, len(positions), WIDTH]), positions)
    last = graph.op("Gather", layers.blocks(tokens, "text_model.encoder.layers", LAYERS), np.array(-1), axis=1)
    return layers.linear(layers.norm(last, "text_model.final_layer_norm"), "text_model.head")


def _attention_pool(graph: Graph, weights: Weights, tokens: str) -> str:
    """The probe is constant, so tokens are pooled first and projected after: 1/60 of the work.

    Each row of `masks` gives a vector of its own.
    """
    query, key, value = weights("vision_model.head.attention.in_proj_weight").reshape(3, HEADS, -1, WIDTH)
    query_bias, _, value_bias = weights("vision_model.head.attention.in_proj_bias").reshape(3, HEADS, -1)
    probe = (query @ weights("vision_model.head.probe").ravel() + query_bias) / np.float32(WIDTH / HEADS) ** 0.5
    logits = graph.op("Transpose", graph.op("MatMul", tokens, np.einsum("hd,hdw->wh", probe, key)), perm=[2, 0, 1])
    shares = graph.op("Softmax", graph.op("Add", logits, graph.input("masks", ["parts", "tokens"])), axis=2)
    pooled = graph.op("MatMul", shares, graph.op("Squeeze", tokens, np.array([0])))
    heads = graph.op("Transpose", graph.op("MatMul", pooled, value.transpose(0, 2, 1)), perm=[1, 0, 2])
    return graph.op("Add", graph.op("Reshape", heads, np.array([-1, WIDTH])), value_bias.ravel())
