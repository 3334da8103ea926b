"""Which samples of a file are worth embedding, when a quick answer is wanted."""

from collections.abc import Sequence

import numpy as np

from streamseek.looks import change
from streamseek.looks.config import DEFAULT_POLICY

# In samples, of which there are two a second.
MOVING_SAMPLES = 3  # between looks. More is faster, and misses briefer things
STILL_SAMPLES = 16  # the same for a still picture, where only a slow change can be missed
RESTING_SAMPLES = 600  # and for a camera that has been looked at since it came to rest
UNCUT_SAMPLES = 24  # after so many without a cut, the video is taken for a camera's
REST_SAMPLES = 4  # and after so many without movement, it is at rest
QUIET_SAMPLES = 40  # which a shot in edited video seldom is for so long

NEWCOMER_SECONDS = 2.0  # for which a subject gets a look at every sample, since it may not stay
EARNED_LOOKS = 0.5  # of those, for each sample at rest, so that busy video costs no more
MOST_EARNED_LOOKS = 12.0
CLOCK_ROWS = 2  # at the top and the bottom of a sketch


class Skimmer:
    """A cut or a first movement at once, a moving picture every third sample, and a still one rarely.

    For each sample, `observe` it, perhaps `note_subjects`, and then ask `takes_look`.
    """

    def __init__(self) -> None:
        self.has_moved = False  # since the last look
        self.has_rested = False  # for long, since the last cut
        self._latest: np.ndarray | None = None
        self._taken = np.zeros((1, 0))
        self._usual_step = np.zeros((1, 2))
        self._skipped = 0
        self._uncut_samples = UNCUT_SAMPLES
        self._still_samples = 0
        self._earned_looks = 0.0
        self._is_cut = True
        self._is_stirred = False  # by a subject, since the last look
        self._is_pressing = False
        self._has_seen_rest = False

    @property
    def is_uncut(self) -> bool:
        return self._uncut_samples >= UNCUT_SAMPLES

    @property
    def is_at_rest(self) -> bool:
        return self.is_uncut and self._still_samples >= REST_SAMPLES

    def pass_over(self) -> None:
        """Count a sample that is known to be like the last."""
        self._skipped += 1
        self._uncut_samples += 1
        self._still_samples += 1
        self.has_rested |= self._still_samples >= QUIET_SAMPLES
        self._earned_looks = min(self._earned_looks + EARNED_LOOKS * self.is_at_rest, MOST_EARNED_LOOKS)

    def observe(self, sketch: np.ndarray) -> None:
        self.pass_over()
        sketch = sketch.reshape(1, -1).astype(np.float32)
        previous = self._latest
        self._latest = sketch
        if previous is None:
            return
        step = change.step_size(previous, sketch)
        self._is_cut = change.cut_likelihood(step, self._usual_step)[0] >= DEFAULT_POLICY.sure_cut
        self._usual_step = change.updated_usual_step(step, self._usual_step)
        # A camera's clock is no movement. A subject beside it is noted by the caller.
        margin = CLOCK_ROWS * change.SKETCH_VALUES // change.SKETCH_HEIGHT * self.is_at_rest
        kept = slice(margin, change.SKETCH_VALUES - margin)
        self.has_moved = change.changed_share(self._taken[:, kept], sketch[:, kept])[0] >= DEFAULT_POLICY.small_change
        if self._is_cut:
            self._uncut_samples = 0
            self.has_rested = False
        if self._is_cut or self.has_moved:
            self._still_samples = 0

    def note_subjects(self, ages_seconds: Sequence[float], is_empty: bool) -> None:
        """Subjects of these ages have moved, or one has left."""
        self._is_stirred = True
        self._is_pressing = is_empty or any(age < NEWCOMER_SECONDS for age in ages_seconds)
        self._still_samples = 0

    def takes_look(self) -> bool:
        is_pressing = self._is_pressing and self._earned_looks >= 1
        self._is_pressing = False
        if not self._is_cut and self._skipped < self._samples_between_looks():
            if not is_pressing:
                return False
            self._earned_looks -= 1
        assert self._latest is not None
        self._taken = self._latest
        self._skipped = 0
        self._is_stirred = False
        self._has_seen_rest = self.is_at_rest
        return True

    def _samples_between_looks(self) -> int:
        if self.has_moved or self._is_stirred:
            return MOVING_SAMPLES
        return RESTING_SAMPLES if self._has_seen_rest and self.is_at_rest else STILL_SAMPLES
