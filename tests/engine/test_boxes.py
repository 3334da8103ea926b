"""A small subject on a fixed camera, through every feature that gives a box."""

import io

import numpy as np
import pytest
from PIL import Image
from support import eventually, first_picture, showing, stream
from support.visitor import BOX, EMPTY, VISITED

import streamseek
from streamseek import InvalidInput
from streamseek.ingest.pictures import BOX_COLOUR, WHOLE, within

IN_PLACE = pytest.approx(BOX, abs=0.03)


def is_outlined(jpeg, box):
    """Whether a line runs down each side of the box."""
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)), int)
    height, width, _ = pixels.shape
    is_line = np.abs(pixels[int(box[1] * height) : int(box[3] * height)] - BOX_COLOUR).max(axis=2) < 90
    lines = np.flatnonzero(is_line.mean(axis=0) > 0.8) / width
    return all((np.abs(lines - side) < 0.04).any() for side in (box[0], box[2]))


@pytest.mark.parametrize("zone", [None, (0.4, 0.3, 1, 1)])
def test_search_follow_alerts_history_and_previews_say_where(engine, zone):
    name = f"yard {zone and 'zone'}"
    zones = ["corner"] if zone else []
    engine.add_stream(name, zones=dict.fromkeys(zones, zone))
    rule = {"zones": zones, "sensitivity": 0.7}  # in the zone he scores 0.7, which by default has to last 45 s
    engine.add_watch(name, "a man", **rule)
    with showing(engine, **{name: EMPTY}) as shown:
        eventually(lambda: stream(engine, name).looks > 2)  # by then it has settled
        assert not engine.search("a man", zones=zones)[0].match
        shown[name] = VISITED
        (alert,) = eventually(lambda: engine.alerts(watch=name))
        (result,) = engine.search("a man", zones=zones)
        assert result.match and result.box == IN_PLACE and alert.box == IN_PLACE
        assert next(engine.follow("a man", zones=zones)).box == IN_PLACE
        assert is_outlined(engine.alert_media(alert.id, "picture"), within(BOX, zone or WHOLE))
        shown[name] = EMPTY
        eventually(lambda: engine.alerts(watch=name)[0].ended_at)
        assert not engine.search("a man", zones=zones)[0].match

    (segment,) = (each for each in engine.history("a man", streams=[name], zones=zones) if each.match)
    (previewed,) = engine.preview_watch("a man", streams=[name], **rule).alerts
    assert segment.box == IN_PLACE and previewed.box == IN_PLACE and len(engine.alerts(watch=name)) == 1
    assert is_outlined(engine.moment_picture(segment.moment, segment.box), within(BOX, zone or WHOLE))
    assert not is_outlined(engine.moment_picture(segment.moment), within(BOX, zone or WHOLE))
    with pytest.raises(InvalidInput, match="left, top, right and bottom"):
        engine.moment_picture(segment.moment, (0.9, 0, 0.1, 1))


def test_a_whole_view_has_no_box_and_the_answer_says_how_it_was_read(engine):
    with showing(engine, car=first_picture("car")):
        assert engine.search(image=first_picture("car"))[0].box is None
        results = engine.search("two dogs or a man, without snow")
        assert results[0].match and results.understood == "[two dogs] or [a man], without [snow]"
        assert "cannot count" in results.warnings[0]
        assert not any(engine.search(query)[0].match for query in ("a man and a dog", "a car without a man"))


def test_files_say_where(space, visit):
    (segment,) = streamseek.scan(visit, "a man")
    assert segment.match and segment.box == IN_PLACE and (segment.start, segment.end) == pytest.approx((6, 9), abs=1.1)
    (labelled,) = streamseek.classify(visit, ["a submarine", "a man", "a harp"])
    assert labelled.label == "a man" and labelled.box == IN_PLACE
