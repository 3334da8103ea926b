"""Downloaded checkpoints to the files that the encoders load."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from streamseek.models.networks import concepts
from streamseek.models.networks import siglip as siglip_towers
from streamseek.models.networks.graph import BlockwiseGraph, EvenGraph, Graph
from streamseek.models.networks.processor import exact_weight_limit
from streamseek.models.networks.transformer import Weights
from streamseek.models.networks.whisper import TOKENS, Whisper
from streamseek.models.siglip import GLANCE

GLANCE_ACTIVATIONS = Path(__file__).with_name("glance_activations.safetensors")
SIGLIP_ACTIVATIONS = Path(__file__).with_name("siglip_activations.safetensors")
CONCEPT_ACTIVATIONS = Path(__file__).with_name("concept_activations.safetensors")


def siglip(downloads: Path, folder: Path, weight_limit: int | None = None) -> None:
    activations = load_file(SIGLIP_ACTIVATIONS)
    limit = weight_limit or exact_weight_limit()
    with safe_open(downloads / "model.safetensors", "np") as checkpoint:
        weights = checkpoint.get_tensor
        _save(Graph(activations, limit), siglip_towers.image_tower, weights, folder / "image.onnx")
        glance_graph = Graph(load_file(GLANCE_ACTIVATIONS), limit)
        _save(glance_graph, siglip_towers.image_tower, glance_weights(weights), folder / "glance.onnx")
        _save(Graph(activations, limit), siglip_towers.text_tower, weights, folder / "text.onnx")
        tables = {
            "positions": weights(siglip_towers.POSITIONS),
            "tokens": weights(siglip_towers.TOKENS).astype(np.float16),
        }
    save_file(tables, folder / "tables.safetensors")
    shutil.copyfile(downloads / "tokenizer.model", folder / "tokenizer.model")


def glance_weights(published: Weights) -> Weights:
    """With the change of low rank that each linear layer has learnt for a smaller picture."""
    changes = {name: table.astype(np.float32) for name, table in load_file(GLANCE).items()}

    def weights(name: str) -> np.ndarray:
        layer, _, part = name.rpartition(".")
        if f"{layer}.up" not in changes:
            return published(name)
        return published(name) + (
            changes[name] if part == "bias" else changes[f"{layer}.up"] @ changes[f"{layer}.down"]
        )

    return weights


def concept_bank(downloads: Path, folder: Path) -> None:
    graph = Graph(load_file(CONCEPT_ACTIVATIONS), exact_weight_limit())
    _save(graph, concepts.concept_bank, load_file(downloads / "model.safetensors").__getitem__, folder / "image.onnx")


def words(downloads: Path, folder: Path) -> None:
    _save(Graph(), concepts.word_tower, load_file(downloads / "model.safetensors").__getitem__, folder / "words.onnx")
    shutil.copyfile(downloads / "tokenizer.json", folder / "tokenizer.json")


def whisper(downloads: Path, folder: Path) -> None:
    checkpoint = {
        name.removeprefix("model."): each for name, each in load_file(downloads / "model.safetensors").items()
    }
    layers = json.loads((downloads / "config.json").read_bytes())["decoder_layers"]

    def weights(name: str) -> np.ndarray:
        """Some layers have no bias."""
        return checkpoint[name] if name in checkpoint else np.zeros_like(checkpoint[f"{name[:-4]}weight"][:, 0])

    # Blocks are quick for one token at a time, and several times slower for the encoder's hundreds.
    for half, graph in ((Whisper.encoder, EvenGraph(None, exact_weight_limit())), (Whisper.decoder, BlockwiseGraph())):
        _write(graph.model(*half(Whisper(graph, weights, layers))), folder / f"{half.__name__}.onnx")
    tables = {side: weights(f"{side}.embed_positions.weight") for side in ("encoder", "decoder")}
    save_file(tables | {"tokens": weights(TOKENS).astype(np.float16)}, folder / "tables.safetensors")
    for name in ("config.json", "generation_config.json", "tokenizer.json"):
        shutil.copyfile(downloads / name, folder / name)


def _save(graph: Graph, tower: Callable[[Graph, Weights], str], weights: Weights, path: Path) -> None:
    _write(graph.model(tower(graph, weights)), path)


def _write(model: onnx.ModelProto, path: Path) -> None:
    # With the weights in a file of their own, loading needs no second copy of them in memory.
    onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")
