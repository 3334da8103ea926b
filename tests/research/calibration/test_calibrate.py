import gzip
import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.special import expit
from support import CLIPS

import streamseek
from streamseek import InvalidInput
from streamseek.config.settings import Method
from streamseek.research.calibration.captions import DOUBTFUL, SAID, UNSAID, Captions
from streamseek.research.calibration.examples import Examples
from streamseek.research.calibration.pictures import described_in
from streamseek.research.calibration.regression import MENTION_CHANCE, UNSAID_MATCHES, fitted_weights
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.fitted_calibration import FEATURES


def test_the_regression_finds_the_weights_behind_captions_that_leave_most_things_out():
    random = np.random.default_rng(0)
    features = random.normal(size=(40_000, 3, len(FEATURES))).astype(np.float32)
    features[..., FEATURES.index("constant")] = 1
    true = np.array([{"cosine": 2.0, "fit": -1.0, "constant": -4.0}.get(name, 0) for name in FEATURES])
    is_said = random.random(len(features)) < MENTION_CHANCE * expit((features @ true).max(axis=1))
    weights = fitted_weights(Examples(features, is_said, *np.ones((2, len(features)))))
    odds = (features @ [*weights.values()]).max(axis=1)
    assert (odds[~is_said] > 0).mean() == pytest.approx(UNSAID_MATCHES, rel=0.1)
    del weights["constant"]
    assert weights == pytest.approx(dict.fromkeys(weights, 0) | {"cosine": 2, "fit": -1}, abs=0.15)


def test_what_captions_say():
    captions = Captions([["A poodle runs"], ["A dog", "Something is running"], ["A bus", "A running man"]])
    assert captions.labels(["animal", "run"]).tolist() == [SAID, DOUBTFUL, UNSAID]


def test_a_profile_is_fitted_for_another_model_and_serves_that_alone(tiny_clip_model, space, tmp_path):
    random = np.random.default_rng(0)
    captions = {
        f"{at}.png": [f"A {('dog', 'cat')[at % 2]} sits on a {('sofa', 'rock', 'bed')[at % 3]}"] for at in range(210)
    }
    for name in captions:
        Image.fromarray(random.integers(0, 255, (2, 2, 3), np.uint8)).save(tmp_path / name)
    (tmp_path / "0.png").write_text("not a picture")
    (tmp_path / "captions.json").write_text(json.dumps(captions | {"missing.png": ["A bus"]}))
    profile = tmp_path / "profile.npz"
    model = str(tiny_clip_model)

    fitted = streamseek.calibrate(tmp_path, profile, model=model)
    assert (fitted.pictures, fitted.left_out) == (209, 2)
    plain, own = (streamseek.scan(CLIPS["car"], "a dog", model=model, profile=each)[0] for each in (None, profile))
    assert 0 < own.score < 1 and own.score != plain.score
    with pytest.raises(InvalidInput, match=f"was fitted for .*, not for {space.id}"):
        Pipeline(Method(profile=profile))
    with pytest.raises(InvalidInput, match="is not a profile"):
        Pipeline(Method(profile=tmp_path / "1.png"))


def test_pictures_are_found_in_any_folder_or_zip_file(tmp_path):
    first, second = folders = [tmp_path / "first", tmp_path / "second"]
    for folder in folders:
        folder.mkdir()
    (second / "Clip.MP4").write_bytes(CLIPS["car"].read_bytes())
    with zipfile.ZipFile(first / "all.zip", "w") as archive, archive.open("dogs/dog.png", "w") as member:
        Image.new("RGB", (5, 4)).save(member, "PNG")
    captions = {"dogs\\dog.png": "A dog", "clip.mp4": ["A man"], "cats/dog.png": ["A cat"]}
    (first / "captions.json.gz").write_bytes(gzip.compress(json.dumps(captions).encode("utf-8-sig")))
    described, absent = described_in(folders)
    assert [(each.captions, each.picture().size) for each in described] == [
        (["A dog"], (5, 4)),
        (["A man"], (176, 144)),
    ]
    assert absent == ["cats/dog.png"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no captions.json"), ("{", "Cannot read"), ("[1]", "must map each file"), ("{}", "at least 200")],
)
def test_unusable_folders_are_refused_at_once(tmp_path, content, cause):
    if content:
        (tmp_path / "captions.json").write_text(content)
    with pytest.raises(InvalidInput, match=cause):
        streamseek.calibrate(tmp_path, tmp_path / "profile.npz")
