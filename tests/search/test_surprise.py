import numpy as np
import pytest
from PIL import Image
from support import CLIPS, first_picture
from support.vectors import noisy

from streamseek.analysers.observation import Quality
from streamseek.common.arrays import unit
from streamseek.ingest.pictures import model_picture
from streamseek.models.profile import SIGLIP_PROFILE
from streamseek.search.surprise import Surprise


def surprise_of(looks, qualities=None):
    surprise = Surprise(SIGLIP_PROFILE)
    vectors = np.concatenate(looks)
    qualities = np.full(len(vectors), Quality.CAREFUL) if qualities is None else np.array(qualities)
    steps = enumerate(zip(vectors[:, None], qualities[:, None]))
    return np.concatenate(
        [surprise.update(np.array([0]), vector, np.array([n / 2]), own) for n, (vector, own) in steps]
    )


def test_surprise_rises_for_something_new_and_fades_as_it_becomes_usual():
    usual = np.eye(128)[0]
    new = unit(np.eye(128)[0] + 0.7 * np.eye(128)[1])
    scores = surprise_of([noisy(usual, 120, 0.006), noisy(new, 600, 0.006, 1)])
    assert scores[:120].max() < 0.1 and scores[120:124].min() > 0.9 and scores[-1] < 0.1


def test_a_channel_full_of_cuts_is_not_unusual():
    scenes = [noisy(unit(np.eye(128)[0] + 0.8 * np.eye(128)[n]), 12, 0.02, n) for n in range(1, 40)]
    assert (surprise_of(scenes) >= 0.5).mean() < 0.01


@pytest.fixture(scope="module")
def seen(space):
    """The real vector of each clip's first picture, by quality."""
    encoder = space.image_encoder()
    sides = {Quality.CAREFUL: space.picture_side, Quality.GLANCE: space.profile.glance.side}
    return {
        (name, quality): encoder.encode([model_picture(Image.fromarray(first_picture(name)), side)])
        for name in CLIPS
        for quality, side in sides.items()
    }


@pytest.mark.parametrize("usual", Quality)
@pytest.mark.parametrize("name", CLIPS)
def test_a_switch_between_careful_looks_and_glances_is_not_unusual_and_hides_nothing(seen, name, usual):
    other = Quality(1 - usual)
    qualities = [usual] * 120 + [other] * 20 + [usual, other] * 10
    quiet = [seen[name, quality] for quality in qualities]
    assert surprise_of(quiet, qualities).max() < 0.2
    elsewhere = seen["rabbit" if name == "car" else "car", other]
    assert surprise_of([*quiet[:120], elsewhere], qualities[:121])[-1] > 0.9
