"""How a clip grows."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from streamseek.alerts.clips import AFTER_SECONDS, BEFORE_SECONDS, LONGEST_SECONDS, STEP_SECONDS, Clip, Piece, Window


@given(st.floats(0, 400), st.integers(1, 10))
def test_it_reaches_from_before_the_start_to_after_the_end_or_to_its_limit(seconds, keyframe_seconds):
    clip = Clip("id", 100, [Window(0, 100 - BEFORE_SECONDS, 100 + STEP_SECONDS)])
    stored = {}
    while clip.windows:
        (window,) = clip.windows
        clip.end = 100 + seconds if window.end > 100 + seconds else clip.end
        starts = range(int(window.start // keyframe_seconds * keyframe_seconds), int(window.end) + 1, keyframe_seconds)
        window.pieces = [Piece(at, min(keyframe_seconds, window.end - at), str(at), b"video", "h264") for at in starts]
        if grown := clip.grow():
            attachment, files = grown
            stored |= files
    starts = [*map(int, attachment.names)]
    assert all(later - earlier == keyframe_seconds for earlier, later in itertools.pairwise(starts))
    assert attachment.clip_offset_seconds == 100 - starts[0] >= BEFORE_SECONDS and stored.keys() == {*attachment.names}
    wanted = min(seconds + AFTER_SECONDS, LONGEST_SECONDS - BEFORE_SECONDS)
    assert wanted - 0.01 <= sum(attachment.seconds) - attachment.clip_offset_seconds <= wanted + STEP_SECONDS
