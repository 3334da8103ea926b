"""On the sketches of real clips."""

import numpy as np
import pytest
from support import CLIPS

from streamseek.files.tracks import sketch_track
from streamseek.looks.config import DEFAULT_POLICY
from streamseek.looks.motion import Motion

TICK = 0.1


def cut_times(sketches):
    """When the policy is first sure enough of a cut, if every one gets its look at once."""
    motion = Motion(DEFAULT_POLICY)
    times = []
    for tick, sketch in enumerate(sketches):
        motion.observe(np.array([0]), sketch[None], np.array([tick * TICK]), np.array([tick == 0]))
        if motion.views["cut_likelihood"][0] >= DEFAULT_POLICY.likely_cut:
            times.append(tick * TICK)
            motion.looked(0)
    return times


@pytest.mark.parametrize(("first", "second"), [("rabbit", "car"), ("car", "rabbit")])
@pytest.mark.parametrize("start", [2.0, 2.1, 2.2])
def test_a_dissolve_of_one_second_is_a_cut(first, second, start):
    before, after = (sketch_track(CLIPS[name])[:39].astype(float) for name in (first, second))
    share = np.clip(np.arange(39) * TICK - start, 0, 1)[:, None, None, None]
    times = cut_times((before + share * (after - before)).round())
    assert times and start < times[0] <= start + 1.05 and times[-1] < start + 1.4


@pytest.mark.parametrize("name", ["rabbit", "car"])
def test_movement_a_pan_and_a_change_of_light_are_not(name):
    sketches = sketch_track(CLIPS[name])
    pan = [np.roll(sketches[0], tick // 2, axis=1) for tick in range(40)]
    dusk = [sketches[0] * share for share in np.linspace(1, 0.4, 12)]
    assert cut_times(sketches) == cut_times(pan) == cut_times(dusk) == []
