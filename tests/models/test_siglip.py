"""The int8 encoders against transformers' own output."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from PIL import Image
from support import CLIPS, QUERIES

from streamseek import Unavailable
from streamseek.common.arrays import unit
from streamseek.ingest.files import read_frames
from streamseek.ingest.pictures import Scaler, model_picture
from streamseek.models.networks import convert
from streamseek.models.published import Model, prepare
from streamseek.models.siglip import MODEL, SiglipImages, SiglipTexts

TEXTS = [*QUERIES.values(), "tea", "un chien sur le canapé", "海边的日落", "a very long story " * 30]


@pytest.fixture(scope="module")
def frames():
    return [frame for clip in CLIPS.values() for n, (_, frame) in enumerate(read_frames(clip)) if n % 45 == 0]


@pytest.fixture(scope="module")
def reference(frames):
    import torch
    from transformers import AutoModel, AutoTokenizer

    with torch.inference_mode():
        model = AutoModel.from_pretrained(MODEL.repo, revision=MODEL.revision).eval()
        tokenizer = AutoTokenizer.from_pretrained(MODEL.repo, revision=MODEL.revision)
        pictures = np.stack([frame.to_image().resize((224, 224), Image.Resampling.BILINEAR) for frame in frames])
        tokens = tokenizer(TEXTS, padding="max_length", truncation=True, max_length=64, return_tensors="pt")
        images = model.vision_model(torch.from_numpy(pictures).permute(0, 3, 1, 2) / 127.5 - 1)
        return unit(images.pooler_output.numpy()), unit(model.text_model(tokens.input_ids).pooler_output.numpy())


@pytest.fixture(scope="module", params=["this processor", "a processor without VNNI"])
def folder(request, space, tmp_path_factory):
    if request.param == "this processor":
        return MODEL.folder
    narrow = tmp_path_factory.mktemp("narrow")
    downloads = snapshot_download(MODEL.repo, revision=MODEL.revision, allow_patterns=list(MODEL.files))
    convert.siglip(Path(downloads), narrow, weight_limit=64)
    return narrow


def test_pictures_match_transformers(folder, frames, reference):
    ours = SiglipImages(folder).encode([model_picture(Scaler().region(frame, 224), 224) for frame in frames])
    assert np.vecdot(ours, reference[0]).mean() >= 0.985


def test_texts_match_transformers(folder, reference):
    encoder = SiglipTexts(folder)
    assert np.vecdot([encoder.encode(text) for text in TEXTS], reference[1]).min() >= 0.99
    assert np.array_equal(encoder.encode("A Cartoon  RABBIT"), encoder.encode("a cartoon rabbit"))


def test_a_prepared_model_needs_no_network_and_no_pytorch(space, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = (
        "import sys, streamseek\n"
        "with streamseek.Engine() as engine: engine.search('a dog')\n"
        "assert not {'torch', 'huggingface_hub', 'ray'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_interrupted_preparation_leaves_nothing_half_made(space, tmp_path, monkeypatch):
    (tmp_path / "converters.py").write_text(
        "import os\n"
        "def dies(downloads, folder): (folder / 'half').touch(); os._exit(1)\n"
        "def works(downloads, folder): (folder / 'whole').touch()\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("STREAMSEEK_CACHE_DIR", str(tmp_path))
    dying, working = (Model(MODEL.repo, MODEL.revision, MODEL.files, f"converters:{f}") for f in ("dies", "works"))
    with pytest.raises(Unavailable, match="cut short"):
        prepare([dying], lambda _: None)
    assert not working.folder.exists()
    steps = []
    prepare([working], steps.append)
    assert [path.name for path in working.folder.iterdir()] == ["whole"]
    assert "Converting" in steps[-1].step


@pytest.mark.parametrize(("kind", "least_cosine"), [("side", 0.9), ("hurried_side", 0.88)])
def test_a_glance_is_near_the_careful_look(space, frames, reference, kind, least_cosine):
    side = getattr(space.profile.glance, kind)
    glances = space.image_encoder().encode([model_picture(frame.to_image(), side) for frame in frames])
    assert np.vecdot(glances, reference[0]).mean() >= least_cosine
