"""What each view's sketches say has happened since its last look."""

import numpy as np

from streamseek.arrays import grown
from streamseek.looks import change

SMALL_SUBJECT, LARGE_SUBJECT = 0.004, 0.03  # shares of the view
LIKELY_CUT = 0.3
ACTIVITY_SECONDS = 5.0
LONG_STEP_SECONDS = 0.4  # sketches further apart differ more, so they have a habit of their own
REST_SECONDS = 1.0

MOTION = np.dtype(
    [
        ("seen_at", np.float64),
        ("doubted_at", np.float64),
        ("unusual_at", np.float64),
        ("moved_at", np.float64),
        ("rested_at", np.float64),  # when it had last been still for a while, as only a fixed camera is
        ("usual_step", np.float32, (2, 2)),  # over short and over long gaps
        ("usual_activity", np.float32),
        ("drift", np.float32),  # share of the view that differs from the last look
        ("doubt", np.float32),  # likelihood of a cut since the last look
        ("stirred", bool),  # something began to move since the last look
    ],
    align=True,
)


class Motion:
    def __init__(self) -> None:
        self.views = np.zeros(0, MOTION)
        self._latest = np.zeros((0, change.SKETCH_VALUES), np.float32)
        self._looked = self._latest.copy()

    def observe(self, rows: np.ndarray, sketches: np.ndarray, seconds: np.ndarray, new: np.ndarray) -> None:
        self.views, self._latest, self._looked = (
            grown(array, rows.max() + 1) for array in (self.views, self._latest, self._looked)
        )
        sketches, views = sketches.reshape(len(rows), -1).astype(np.float32), self.views[rows]
        if new.any():
            views[new] = 0
            views["rested_at"][new], self._latest[rows[new]] = -np.inf, sketches[new]
        before, gap = self._latest[rows], seconds - views["seen_at"]
        _note_cuts(views, change.step_size(before, sketches), gap, seconds)
        _note_movement(views, change.changed_share(before, sketches), gap, seconds, new)
        views["drift"], views["seen_at"] = change.changed_share(self._looked[rows], sketches), seconds
        self.views[rows], self._latest[rows] = views, sketches

    def looked(self, row: int) -> None:
        view = self.views[row]
        view["stirred"], view["drift"], view["doubt"], self._looked[row] = False, 0, 0, self._latest[row]


def _note_cuts(views: np.ndarray, step: np.ndarray, gap: np.ndarray, seconds: np.ndarray) -> None:
    habit = np.arange(len(views)), 1 * (gap > LONG_STEP_SECONDS)
    usual = np.maximum(views["usual_step"][habit], views["usual_step"][:, 0])
    views["doubted_at"] = np.where(views["doubt"] < LIKELY_CUT, seconds, views["doubted_at"])
    views["doubt"] = np.maximum(views["doubt"], change.cut_likelihood(step, usual))
    views["usual_step"][habit] = change.updated_usual_step(step, usual)


def _note_movement(
    views: np.ndarray, activity: np.ndarray, gap: np.ndarray, seconds: np.ndarray, new: np.ndarray
) -> None:
    views["moved_at"] = np.where(new | (activity >= SMALL_SUBJECT), seconds, views["moved_at"])
    views["rested_at"] = np.where(seconds - views["moved_at"] >= REST_SECONDS, seconds, views["rested_at"])
    views["rested_at"][views["doubt"] >= 2 * LIKELY_CUT] = -np.inf
    # A movement counts at its start. While it goes on, the distance between looks sets the pace.
    unusual = activity > 4 * views["usual_activity"] + SMALL_SUBJECT
    views["stirred"] |= unusual & (seconds - views["unusual_at"] >= REST_SECONDS)
    views["unusual_at"] = np.where(unusual, seconds, views["unusual_at"])
    views["usual_activity"] -= np.expm1(-np.clip(gap, 0, 1) / ACTIVITY_SECONDS) * (activity - views["usual_activity"])
