"""The concept space's networks: a ViT-S that knows ImageNet-21k, and MiniLM for words."""

import numpy as np

from streamseek.models.networks.graph import Graph
from streamseek.models.networks.transformer import LayerNames, Transformer, Weights

VIT = LayerNames(6, ("attn.qkv",), "attn.proj", "mlp.fc1", "mlp.fc2", "norm1", "norm2")
BERT = LayerNames(
    heads=12,
    query_key_value=("attention.self.query", "attention.self.key", "attention.self.value"),
    attention_out="attention.output.dense",
    expand="intermediate.dense",
    contract="output.dense",
    attention_norm="attention.output.LayerNorm",
    mlp_norm="output.LayerNorm",
    norm_first=False,
    epsilon=1e-12,
)


def concept_bank(graph: Graph, weights: Weights) -> str:
    """The probability of each concept."""
    layers = Transformer(graph, weights, VIT)
    patches = layers.linear(graph.input("patches", [1, 196, 768]), "patch_embed.proj")
    tokens = graph.op("Add", graph.op("Concat", weights("cls_token"), patches, axis=1), weights("pos_embed"))
    first = graph.op("Gather", layers.blocks(tokens, "blocks", 12), np.array(0), axis=1)
    return graph.op("Softmax", layers.linear(layers.norm(first, "norm"), "head"))


def word_tower(graph: Graph, weights: Weights) -> str:
    """The mean over tokens, for a batch of words with the same number of them."""
    layers = Transformer(graph, weights, BERT)
    tokens = graph.op(
        "Add",
        graph.op("Gather", weights("embeddings.word_embeddings.weight"), graph.input("ids", ["n", "t"], np.int64)),
        graph.op("Gather", weights("embeddings.position_embeddings.weight"), graph.input("places", ["t"], np.int64)),
    )
    tokens = graph.op("Add", tokens, weights("embeddings.token_type_embeddings.weight")[0])
    tokens = layers.blocks(layers.norm(tokens, "embeddings.LayerNorm"), "encoder.layer", 6)
    return graph.op("ReduceMean", tokens, np.array([1]), keepdims=0)
