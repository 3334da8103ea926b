"""What each view's sketches say has happened since its last look."""

import numpy as np

from streamseek.common.arrays import grown
from streamseek.looks import change
from streamseek.looks.config import PolicyConfig
from streamseek.looks.dissolves import Dissolves

LONG_STEP_SECONDS = 0.4  # sketches further apart differ more, so they have a usual step of their own

MOTION = np.dtype(
    [
        ("seen_at", np.float64),
        ("cut_at", np.float64),  # the first since the last look
        ("last_cut_at", np.float64),
        ("uncut_since", np.float64),
        ("event_at", np.float64),  # when it last moved far more than usual
        ("moved_at", np.float64),
        ("rested_at", np.float64),  # when it had last been still for a while, as only a fixed camera is
        ("usual_step", np.float32, (2, 2)),  # over short and over long gaps
        ("usual_activity", np.float32),
        ("drift", np.float32),  # share of the view that differs from the last look
        ("cut_likelihood", np.float32),  # of a cut or a dissolve since the last look
        ("stirred", bool),  # something began to move since the last look
    ],
    align=True,
)


class Motion:
    def __init__(self, config: PolicyConfig) -> None:
        self.views = np.zeros(0, MOTION)
        self._config = config
        self._dissolves = Dissolves()
        self._latest = np.zeros((0, change.SKETCH_VALUES), np.float32)
        self._looked = self._latest.copy()

    def observe(self, rows: np.ndarray, sketches: np.ndarray, seconds: np.ndarray, is_new: np.ndarray) -> None:
        size = rows.max() + 1
        self.views = grown(self.views, size)
        self._latest = grown(self._latest, size)
        self._looked = grown(self._looked, size)
        sketches = sketches.reshape(len(rows), -1).astype(np.float32)
        views = self.views[rows]
        if is_new.any():
            views[is_new] = 0
            views["rested_at"][is_new] = -np.inf
            views["moved_at"][is_new] = seconds[is_new]
            views["uncut_since"][is_new] = seconds[is_new]
            self._latest[rows[is_new]] = sketches[is_new]
        before = self._latest[rows]
        dissolves = self._dissolves.likelihoods(rows, sketches, seconds, is_new, views["usual_step"][:, 0])
        gap_seconds = seconds - views["seen_at"]
        step = change.step_size(before, sketches)
        other_signs = np.maximum(dissolves, change.palette_cut_likelihood(before, sketches, step))
        self._note_cuts(views, step, other_signs, seconds, gap_seconds)
        self._note_movement(views, change.changed_share(before, sketches), seconds, gap_seconds)
        views["drift"] = change.changed_share(self._looked[rows], sketches)
        views["seen_at"] = seconds
        self.views[rows] = views
        self._latest[rows] = sketches

    def looked(self, row: int) -> None:
        view = self.views[row]
        view["stirred"] = False
        view["drift"] = 0
        view["cut_likelihood"] = 0
        self._looked[row] = self._latest[row]

    def _note_cuts(
        self, views: np.ndarray, step: np.ndarray, other_signs: np.ndarray, seconds: np.ndarray, gap_seconds: np.ndarray
    ) -> None:
        by_gap = np.arange(len(views)), 1 * (gap_seconds > LONG_STEP_SECONDS)
        usual_steps = views["usual_step"]
        usual = np.maximum(usual_steps[by_gap], usual_steps[:, 0])
        likelihood = np.maximum(change.cut_likelihood(step, usual), other_signs)
        so_far = views["cut_likelihood"]
        np.copyto(views["cut_at"], seconds, where=so_far < self._config.likely_cut)
        np.copyto(views["last_cut_at"], seconds, where=likelihood >= np.minimum(so_far, self._config.sure_cut))
        np.copyto(views["uncut_since"], seconds, where=likelihood >= self._config.sure_cut)
        np.maximum(so_far, likelihood, out=so_far)
        views["usual_step"][by_gap] = change.updated_usual_step(step, usual)

    def _note_movement(
        self, views: np.ndarray, activity: np.ndarray, seconds: np.ndarray, gap_seconds: np.ndarray
    ) -> None:
        config = self._config
        np.copyto(views["moved_at"], seconds, where=activity >= config.small_change)
        np.copyto(views["rested_at"], seconds, where=seconds - views["moved_at"] >= config.rest_seconds)
        views["rested_at"][views["cut_likelihood"] >= config.sure_cut] = -np.inf
        # A movement counts at its start. While it goes on, the distance between looks sets the pace.
        is_event = activity > config.event_ratio * views["usual_activity"] + config.small_change
        views["stirred"] |= is_event & (seconds - views["event_at"] >= config.rest_seconds)
        np.copyto(views["event_at"], seconds, where=is_event)
        weight = -np.expm1(-gap_seconds.clip(0, 1) / config.activity_seconds)
        views["usual_activity"] += weight * (activity - views["usual_activity"])
