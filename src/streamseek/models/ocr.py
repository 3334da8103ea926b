"""Finding and reading lines of text in a picture, with the PaddleOCR models that RapidOCR ships."""

import functools
from typing import Any

import numpy as np
from PIL import Image

import streamseek.models.runtime  # noqa: F401 (turns ONNX Runtime's telemetry off before RapidOCR loads it)
from streamseek.ingest.pictures import WHOLE, Box, crop, from_within

SEARCHED_SIDE = 640  # larger finds smaller text, at a cost that grows with the area
LINE_HEIGHT = 48  # at which the model reads
SURE = 0.8  # of a line's characters, on average. Lower reads logos and patterns as letters
SETTINGS = {
    "Global.log_level": "critical",
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
    "Det.limit_type": "max",
    "Det.limit_side_len": SEARCHED_SIDE,
    "Rec.rec_img_shape": [3, LINE_HEIGHT, LINE_HEIGHT],  # or every line is padded to the width of a long one
}


class Ocr:
    def __init__(self) -> None:
        import cv2
        from rapidocr import RapidOCR

        cv2.setNumThreads(1)
        self._engine: Any = RapidOCR(params=SETTINGS)

    def find_lines(self, picture: Image.Image, band: Box) -> list[Box]:
        """Within a band across the picture. If that cuts through a line, all of the picture is searched."""
        small = picture.copy()
        small.thumbnail((SEARCHED_SIDE, SEARCHED_SIDE))
        searched = crop(small, band)
        corners = self._engine(searched, use_det=True, use_cls=False, use_rec=False).boxes
        shares = [] if corners is None else np.clip(corners / searched.size, 0, 1)
        boxes: list[Any] = [(*each.min(axis=0).tolist(), *each.max(axis=0).tolist()) for each in shares]
        if any((box[1] < 0.02 and band[1] > 0) or (box[3] > 0.96 and band[3] < 1) for box in boxes):
            return self.find_lines(small, WHOLE)
        return [from_within(box, band) for box in boxes]

    def read_line(self, line: Image.Image) -> str:
        """Empty where it is unsure."""
        scaled = line.resize((max(round(line.width * LINE_HEIGHT / line.height), LINE_HEIGHT), LINE_HEIGHT))
        read = self._engine(scaled, use_det=False, use_cls=False, use_rec=True)
        return read.txts[0].strip() if read.txts and read.scores[0] >= SURE else ""


@functools.cache
def ocr() -> Ocr:
    return Ocr()
