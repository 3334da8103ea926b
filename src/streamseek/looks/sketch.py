"""Frames as sketches."""

from collections.abc import Collection

import av
import numpy as np
from PIL import Image

from streamseek.ingest.pictures import Box, Scaler, crop
from streamseek.looks.change import SKETCH_HEIGHT, SKETCH_WIDTH


class Sketcher:
    """Samples a few pixels for each cell, so a 4K frame costs no more than a small one."""

    def __init__(self) -> None:
        self._scaler = Scaler("POINT")

    def sketches(self, frame: av.VideoFrame, zones: Collection[Box]) -> list[np.ndarray]:
        """Of the whole frame, and then of each zone."""
        detail = 12 if zones else 4
        small = self._scaler.resized(frame, SKETCH_WIDTH * detail, SKETCH_HEIGHT * detail)
        parts = (crop(small, box).resize((SKETCH_WIDTH, SKETCH_HEIGHT), Image.Resampling.BOX) for box in zones)
        return [np.asarray(picture) for picture in (small.reduce(detail), *parts)]
