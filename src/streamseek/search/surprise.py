"""How unusual each look is for its view."""

from dataclasses import dataclass

import numpy as np

from streamseek.analysers.observation import Quality
from streamseek.models.profile import ModelProfile
from streamseek.search.memory.base import Memory, MemoryBank, MemoryState, or_one_step, zeros
from streamseek.search.memory.prediction import PredictionError, learning_rate

WARM_UP_SECONDS = 15.0  # a view that is newer scores 0
UNUSUAL_RATIO = 2.5  # of an error to the usual one, at a score of 0.5. Lower finds more unusual
STEEPNESS = 4  # higher makes scores nearly all 0 or 1


class Surprise:
    """From 0 to 1, for numbered rows."""

    def __init__(self, profile: ModelProfile) -> None:
        self._errors = MemoryBank(PredictionError())
        self._scores = MemoryBank(AgainstUsualError(profile))

    def update(self, rows: np.ndarray, vectors: np.ndarray, seconds: np.ndarray, qualities: np.ndarray) -> np.ndarray:
        errors = self._errors.update(rows, vectors, seconds)
        features = np.column_stack([errors, qualities == Quality.GLANCE]).astype(np.float32)
        return self._scores.update(rows, features, seconds)[:, 0]

    def forget(self, row: int) -> None:
        self._errors.forget(row)
        self._scores.forget(row)


@dataclass(frozen=True)
class AgainstUsualError(Memory):
    """Compares an error with the view's usual one, so that a channel full of cuts is not always unusual.

    The features are the error and whether the look was a glance. A prediction that was learned from one quality of
    look is off for the other, whatever the view shows, so that part of the error does not count.
    """

    profile: ModelProfile

    def blank(self, count: int, width: int) -> MemoryState:
        return zeros(count, 1, 1, 1)

    def step(
        self, state: MemoryState, features: np.ndarray, elapsed_seconds: np.ndarray
    ) -> tuple[MemoryState, np.ndarray]:
        usual_error, glance_share, age = state
        is_glance = features[:, 1:]
        mismatch = np.abs(is_glance - glance_share)
        error = np.maximum(features[:, :1] - self.profile.glance_distance * mismatch, 0)
        ratio = error / (usual_error + self.profile.noise_distance + self.profile.glance_spread * mismatch)
        score = 1 - 1 / (1 + (ratio / UNUSUAL_RATIO) ** STEEPNESS)

        seconds = or_one_step(elapsed_seconds)
        rate = learning_rate(seconds, age)
        usual_error = usual_error + rate * (error - usual_error)
        glance_share = glance_share + rate * (is_glance - glance_share)
        return (usual_error, glance_share, age + seconds), score * (age >= WARM_UP_SECONDS)
