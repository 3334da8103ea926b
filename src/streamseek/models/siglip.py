"""The default space: SigLIP 2 base, in int8 on ONNX Runtime."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from streamseek.common.arrays import unit
from streamseek.ingest.pictures import Box
from streamseek.models.pooling import token_masks
from streamseek.models.profile import SIGLIP_PROFILE
from streamseek.models.published import Model
from streamseek.models.runtime import PATCH_SIDE, Network, OneByOne, patches
from streamseek.models.space import Space

MODEL = Model(
    repo="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    files=("model.safetensors", "tokenizer.model"),
    converter="streamseek.models.networks.convert:siglip",
    edition=3,
)
GLANCE = Path(__file__).with_name("siglip_glance.safetensors")
TEXT_LENGTH = 64
END_TOKEN = 1
PADDING_TOKEN = 0


class SiglipImages(OneByOne):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        with safe_open(GLANCE, "np") as tables:
            positions, offset = (tables.get_tensor(name).astype(np.float32) for name in ("positions", "offset"))
        with safe_open(folder / "tables.safetensors", "np") as tables:
            careful = Network(folder / "image.onnx"), tables.get_tensor("positions"), np.zeros_like(offset)
        glance = SIGLIP_PROFILE.glance
        assert glance
        network = Network(folder / "glance.onnx")
        self._by_side = {
            Siglip.picture_side: careful,
            glance.side: (network, positions, offset),
            glance.hurried_side: (network, _thinned(positions, glance.hurried_side // PATCH_SIDE), offset),
        }

    def encode(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(self.encode_parts(pictures, [[]] * len(pictures)))

    def encode_parts(self, pictures: Sequence[np.ndarray], boxes: Sequence[list[Box]]) -> list[np.ndarray]:
        found = []
        for picture, own in zip(pictures, boxes):
            network, positions, offset = self._by_side[len(picture)]
            masks = token_masks(own, math.isqrt(len(positions)))
            (vectors,) = network.run(patches=patches(picture), positions=positions, masks=masks)
            found.append(unit(unit(vectors) + offset))
        return found


class SiglipTexts:
    def __init__(self, folder: Path) -> None:
        self._network = Network(folder / "text.onnx")
        self._tokenizer = SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
        self._tables = folder / "tables.safetensors"

    def encode(self, text: str) -> np.ndarray:
        # The table of tokens is 400 MB. Mapped for one query at a time, it never adds up in memory.
        with safe_open(self._tables, "np") as tables:
            table = tables.get_slice("tokens")
            rows = [table[token : token + 1] for token in tokens(self._tokenizer, text)]
        return unit(self._network.run(tokens=np.concatenate(rows, dtype=np.float32)[None])[0][0])

    def unknown_words(self, text: str) -> list[str]:
        return []  # the tokenizer spells out whatever it does not know


def tokens(tokenizer: SentencePieceProcessor, text: str) -> list[int]:
    """The model was trained on lower-case text padded to a fixed length."""
    words = tokenizer.encode(" ".join(text.lower().split()))[: TEXT_LENGTH - 1]
    return [*words, END_TOKEN] + [PADDING_TOKEN] * (TEXT_LENGTH - 1 - len(words))


def _thinned(positions: np.ndarray, grid: int) -> np.ndarray:
    """For a smaller grid. The model takes the nearest rows far better than a blend of them."""
    side = math.isqrt(len(positions))
    kept = np.linspace(0, side - 1, grid).round().astype(int)
    return positions.reshape(side, side, -1)[np.ix_(kept, kept)].reshape(grid * grid, -1)


class Siglip(Space):
    id = MODEL.repo
    models = (MODEL,)
    profile = SIGLIP_PROFILE
    pools_boxes = True

    def image_encoder(self) -> SiglipImages:
        return SiglipImages(MODEL.folder)

    def text_encoder(self) -> SiglipTexts:
        return SiglipTexts(MODEL.folder)
