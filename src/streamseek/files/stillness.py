"""Whether a picture has changed at all. It sees what the subject tracker could, at a small part of its cost."""

import math

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from streamseek.analysers.subjects.background import FAINTEST, LEAST_EXCESS, UNREST_GAIN
from streamseek.analysers.subjects.patches import without_specks
from streamseek.analysers.subjects.tracker import CELLS

MARGIN = 0.5  # of what the tracker takes for a subject. Lower decodes more for nothing
UNREST_WEIGHT = 0.1  # of each picture in a cell's usual difference


def thumbnail(frame: av.VideoFrame, scaler: VideoReformatter) -> np.ndarray:
    """Channel by row by column, in about the tracker's cells."""
    scale = min(math.sqrt(CELLS / (frame.width * frame.height)), 1)
    width, height = (2 * math.ceil(side * scale / 2) for side in (frame.width, frame.height))
    small = scaler.reformat(frame, width, height, "rgb24", interpolation="AREA", threads=1)
    return small.to_ndarray().transpose(2, 0, 1).copy()


class Stillness:
    """Compares thumbnails with the last that had changed, so that a slow change adds up."""

    def __init__(self) -> None:
        self._reference = np.zeros((3, 0, 0), np.uint8)
        self._unrest: np.ndarray = np.zeros((0, 0), np.float32)

    def has_changed(self, picture: np.ndarray) -> bool:
        if picture.shape != self._reference.shape:
            return True
        excess = self._difference(picture) - UNREST_GAIN * self._unrest - FAINTEST
        return bool(excess[without_specks(excess > 0)].sum() >= MARGIN * LEAST_EXCESS)

    def excuse(self, picture: np.ndarray) -> None:
        """For one in which nothing happens. What keeps changing in those, as a clock does, stops counting."""
        if picture.shape == self._reference.shape:
            self._unrest += UNREST_WEIGHT * (self._difference(picture) - self._unrest)

    def start_from(self, picture: np.ndarray) -> None:
        if picture.shape != self._reference.shape:
            self._unrest = np.zeros(picture.shape[1:], np.float32)
        self._reference = picture

    def _difference(self, picture: np.ndarray) -> np.ndarray:
        return (np.maximum(picture, self._reference) - np.minimum(picture, self._reference)).max(axis=0)
