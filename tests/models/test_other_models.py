"""The PyTorch path. On the CPU it runs the same code as on a GPU, in full precision."""

import numpy as np
import pytest
from PIL import Image
from support import first_picture

from streamseek import Engine, InvalidInput, StreamseekError
from streamseek.common.arrays import unit
from streamseek.ingest.pictures import model_picture
from streamseek.models.hub import HubSpace


def test_a_hub_model_pools_boxes_as_the_default_does(space):
    pictures = [model_picture(Image.fromarray(first_picture(name)), 224) for name in ("car", "street")]
    boxes = [[(0.1, 0.2, 0.5, 0.9), (0.6, 0, 1, 0.3)], []]
    ours, theirs = (each.image_encoder().encode_parts(pictures, boxes) for each in (space, HubSpace(space.id, "cpu")))
    assert np.vecdot(np.concatenate(ours), np.concatenate(theirs)).min() > 0.97 > ours[0][0] @ ours[0][2]


def test_a_clip_model_from_a_folder_uses_its_own_size_and_levels(tiny_clip_model):
    import torch
    from transformers import CLIPModel

    with torch.inference_mode():
        model = CLIPModel.from_pretrained(tiny_clip_model).eval()
        own = HubSpace(str(tiny_clip_model), "cpu")
        picture = model_picture(Image.fromarray(first_picture("car")), own.picture_side)
        pixels = torch.tensor((picture / 255 - [0.4, 0.5, 0.6]) / [0.2, 0.3, 0.4]).permute(2, 0, 1)[None].float()
        expected = model(input_ids=torch.tensor([[1, 3]]), pixel_values=pixels)
        np.testing.assert_allclose(
            own.image_encoder().encode([picture] * 3), unit(expected.image_embeds.numpy()).repeat(3, 0), atol=1e-4
        )
        np.testing.assert_allclose(own.text_encoder().encode("Dog"), unit(expected.text_embeds.numpy())[0], atol=1e-4)


def test_a_wrong_model_is_named(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InvalidInput, match="is a bert model"):
        Engine(model=str(tmp_path))


def test_a_device_is_used_or_said_to_be_missing(space):
    import torch

    if torch.cuda.is_available():
        picture = model_picture(Image.fromarray(first_picture("car")), 224)
        assert np.vecdot(*(s.image_encoder().encode([picture]) for s in (space, HubSpace(space.id, "cuda")))) > 0.98
    else:
        with pytest.raises(StreamseekError, match="no cuda device"):
            Engine(device="cuda")
