"""OpenAI's Whisper checkpoint in CTranslate2's format. That library's own converter would need PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

SIDES = ("encoder", "decoder")


def convert(downloads: Path, folder: Path) -> None:
    shape = json.loads((downloads / "config.json").read_bytes())
    generation = json.loads((downloads / "generation_config.json").read_bytes())
    spec = WhisperSpec(*(shape[f"{side}_{size}"] for side in SIDES for size in ("layers", "attention_heads")))
    checkpoint = Checkpoint(downloads / "model.safetensors")
    checkpoint.fill_encoder(spec.encoder)
    checkpoint.fill_decoder(spec.decoder)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    tokenizer = Tokenizer.from_file(str(downloads / "tokenizer.json"))
    spec.register_vocabulary([*map(tokenizer.id_to_token, range(shape["vocab_size"]))])
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
    shutil.copyfile(downloads / "tokenizer.json", folder / "tokenizer.json")


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self._weights = {name.removeprefix("model."): weight for name, weight in load_file(path).items()}

    def fill_encoder(self, encoder: Any) -> None:
        self._linear(encoder.conv1, "encoder.conv1")
        self._linear(encoder.conv2, "encoder.conv2")
        self._fill_side(encoder, "encoder")

    def fill_decoder(self, decoder: Any) -> None:
        decoder.embeddings.weight = decoder.projection.weight = self._weights["decoder.embed_tokens.weight"]
        self._fill_side(decoder, "decoder")
        for index, layer in enumerate(decoder.layer):
            name = f"decoder.layers.{index}.encoder_attn"
            self._attention(layer.attention, name, ["q"], ["k", "v"], ["out"])

    def _fill_side(self, side: Any, name: str) -> None:
        side.position_encodings.encodings = self._weights[f"{name}.embed_positions.weight"]
        self._norm(side.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(side.layer):
            own = f"{name}.layers.{index}"
            self._attention(layer.self_attention, f"{own}.self_attn", ["q", "k", "v"], ["out"])
            self._linear(layer.ffn.linear_0, f"{own}.fc1")
            self._linear(layer.ffn.linear_1, f"{own}.fc2")
            self._norm(layer.ffn.layer_norm, f"{own}.final_layer_norm")

    def _attention(self, attention: Any, name: str, *groups: list[str]) -> None:
        for linear, group in zip(attention.linear, groups, strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in group))
        self._norm(attention.layer_norm, f"{name}_layer_norm")

    def _linear(self, linear: Any, *names: str) -> None:
        """The named layers side by side. Keys have no bias."""
        weights = [self._weights[f"{name}.weight"] for name in names]
        zeros = np.zeros(len(weights[0]), weights[0].dtype)
        linear.weight = np.concatenate(weights)
        linear.bias = np.concatenate([self._weights.get(f"{name}.bias", zeros) for name in names])

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma = self._weights[f"{name}.weight"]
        norm.beta = self._weights[f"{name}.bias"]
