"""Which samples of a file are worth embedding, when a quick answer is wanted."""

import numpy as np

from streamseek.looks import change
from streamseek.looks.config import DEFAULT_POLICY

MOVING_SAMPLES = 3  # more is faster, and misses briefer things
STILL_SAMPLES = 16  # the same for a still picture, where only a slow change can be missed


class Skimmer:
    """A cut or a first movement at once, a moving picture every third sample, and a still one rarely."""

    def __init__(self) -> None:
        self._previous: np.ndarray | None = None
        self._taken = np.zeros((1, 0))
        self._usual_step = np.zeros((1, 2))
        self._skipped = 0

    def wants(self, sketch: np.ndarray) -> bool:
        sketch = sketch.reshape(1, -1).astype(np.float32)
        previous = self._previous
        self._previous = sketch
        self._skipped = self._skipped + 1
        if previous is not None:
            step = change.step_size(previous, sketch)
            is_cut = change.cut_likelihood(step, self._usual_step)[0] >= DEFAULT_POLICY.sure_cut
            self._usual_step = change.updated_usual_step(step, self._usual_step)
            moved = change.changed_share(self._taken, sketch)[0] >= DEFAULT_POLICY.small_change
            if not is_cut and self._skipped < (MOVING_SAMPLES if moved else STILL_SAMPLES):
                return False
        self._taken = sketch
        self._skipped = 0
        return True
