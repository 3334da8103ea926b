"""Downloaded checkpoints to the files that the encoders load."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from streamseek.spaces.networks import siglip as siglip_towers
from streamseek.spaces.networks.graph import Graph
from streamseek.spaces.networks.processor import exact_weight_limit
from streamseek.spaces.networks.transformer import Weights

SIGLIP_ACTIVATIONS = Path(__file__).with_name("siglip_activations.safetensors")


def siglip(downloads: Path, folder: Path, weight_limit: int | None = None) -> None:
    activations, limit = load_file(SIGLIP_ACTIVATIONS), weight_limit or exact_weight_limit()
    with safe_open(downloads / "model.safetensors", "np") as checkpoint:
        weights = checkpoint.get_tensor
        _save(Graph(activations, limit), siglip_towers.image_tower, weights, folder / "image.onnx")
        _save(Graph(activations, limit), siglip_towers.text_tower, weights, folder / "text.onnx")
        tables = {
            "positions": weights(siglip_towers.POSITIONS),
            "tokens": weights(siglip_towers.TOKENS).astype(np.float16),
        }
    save_file(tables, folder / "tables.safetensors")
    shutil.copyfile(downloads / "tokenizer.model", folder / "tokenizer.model")


def _save(graph: Graph, tower: Callable[[Graph, Weights], str], weights: Weights, path: Path) -> None:
    # With the weights in a file of their own, loading needs no second copy of them in memory.
    onnx.save(graph.model(tower(graph, weights)), path, save_as_external_data=True, location=f"{path.stem}.weights")
