"""Frozen, black and blinded pictures, on sketches of a real frame."""

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import first_picture

from streamseek.looks.conditions import ConditionTracker
from streamseek.looks.lighting import BLIND_SECONDS, Lighting
from streamseek.looks.sketch import Sketcher

STREET, MEADOW = (np.asarray(Image.fromarray(first_picture(name)).resize((640, 360))) for name in ("street", "rabbit"))


def sketch(picture):
    return Sketcher().sketches(av.VideoFrame.from_ndarray(np.array(picture, np.uint8), "rgb24"), ())[0]


def condition(picture, text_at):
    tracker = ConditionTracker()
    for second in range(20):
        drawn = Image.fromarray(picture)
        ImageDraw.Draw(drawn).text(text_at, f"Door 2027-01-04 10:00:{second:02}", "white", font_size=26)
        found = tracker.update(sketch(drawn), second)
    return found


@pytest.mark.parametrize("corner", [(10, 10), (290, 322)])
def test_a_clock_hides_neither_a_frozen_nor_a_black_picture(corner):
    assert (condition(MEADOW // 2, corner), condition(0 * MEADOW, corner)) == ("frozen", "black")


def test_a_clock_within_the_picture_is_passed_over_and_a_small_walker_is_not():
    assert condition(MEADOW // 2, (100, 170)) == "frozen"
    tracker = ConditionTracker()
    frozen_seconds = []
    for second in range(40):
        picture = MEADOW // 2
        picture[170:200, 15 * second : 15 * second + 12] = 255
        frozen_seconds.append(frozen_seconds[-1] + 1 if tracker.update(sketch(picture), second) == "frozen" else 0)
    assert max(frozen_seconds) < 10


def dazzled(picture):
    rows, columns = np.ogrid[:360, :640]
    return np.minimum(picture + 400 * np.exp(-((rows - 170) ** 2 + (columns - 200) ** 2) / 20_000)[..., None], 255)


@pytest.mark.parametrize(
    ("after", "blind"),
    [
        (dazzled(MEADOW), True),
        (dazzled(MEADOW * 0.5), True),
        (MEADOW // 8, True),
        (MEADOW * 0.9, False),
        (STREET, False),
    ],
)
def test_glare_and_darkness_blind_for_a_while_and_a_new_scene_does_not(after, blind):
    lighting = Lighting()
    assert not lighting.is_blind(sketch(MEADOW), 0)
    assert [lighting.is_blind(sketch(after), seconds) for seconds in (0.2, 3, BLIND_SECONDS + 1)] == [
        blind,
        blind,
        False,
    ]
