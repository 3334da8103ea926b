"""Changes of scene that take a while, so that no one step between sketches is large.

In a dissolve a sketch is a blend of an earlier and a later one. In a pan or a zoom it is not.
"""

import numpy as np

from streamseek.common.arrays import grown
from streamseek.looks import change

SPACING_SECONDS = 0.28  # at least, between the three sketches. Longer finds slower dissolves, and finds all later
LONGEST_SPAN_SECONDS = 1.5  # sketches that lie further apart say nothing about what came between them
LEAST_SHARE = 0.25  # of each end in the blend. With less it is a plain cut, which has been seen already
LEAST_LIKELIHOOD = 0.3  # less counts as none, since lively video is often a little like a dissolve
FLOORS = 0.6 * change.CUT_FLOORS  # since the three sketches span only a part of the dissolve
MISFIT_WEIGHT = 2.5  # of what the blend does not explain. Lower finds dissolves of livelier scenes, and false ones


class Dissolves:
    def __init__(self) -> None:
        self._kept = np.zeros((0, 2, change.SKETCH_VALUES), np.uint8)  # for each view, the older and the newer
        self._kept_at = np.zeros((0, 2))

    def likelihoods(
        self, rows: np.ndarray, sketches: np.ndarray, seconds: np.ndarray, is_new: np.ndarray, usual_steps: np.ndarray
    ) -> np.ndarray:
        """Take the newest sketch of each of these views. From 0 to 1, whether it is well into a dissolve."""
        self._kept = grown(self._kept, rows.max() + 1)
        self._kept_at = grown(self._kept_at, rows.max() + 1)
        self._kept_at[rows[is_new]] = -np.inf
        older_at, newer_at = self._kept_at[rows].T
        is_due = seconds - newer_at >= SPACING_SECONDS
        likelihoods = np.zeros(len(rows), np.float32)
        if (is_tested := is_due & (seconds - older_at <= LONGEST_SPAN_SECONDS)).any():
            kept = self._kept[rows[is_tested]].astype(np.float32)
            likelihoods[is_tested] = _blend_likelihood(
                kept[:, 0], kept[:, 1], sketches[is_tested], usual_steps[is_tested]
            )
        due = rows[is_due]
        for kept, newest in ((self._kept, sketches), (self._kept_at, seconds)):
            kept[due, 0] = kept[due, 1]
            kept[due, 1] = newest[is_due]
        return likelihoods


def _blend_likelihood(first: np.ndarray, middle: np.ndarray, last: np.ndarray, usual_step: np.ndarray) -> np.ndarray:
    whole = last - first
    share = np.vecdot(middle - first, whole) / np.maximum(np.vecdot(whole, whole), 1)
    blend = first + share[:, None] * whole
    misfit = MISFIT_WEIGHT * change.step_size(blend, middle)
    likelihood = change.cut_likelihood(change.step_size(first, last), np.maximum(misfit, usual_step), FLOORS)
    is_blend = (np.minimum(share, 1 - share) >= LEAST_SHARE) & (likelihood >= LEAST_LIKELIHOOD)
    return likelihood * is_blend
