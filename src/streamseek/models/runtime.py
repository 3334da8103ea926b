"""ONNX Runtime, set up to share a few cores with everything else."""

import os
from pathlib import Path

import numpy as np

# The library reads this once, as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

from streamseek.common.processors import usable_cores

PATCH_SIDE = 16


class Network:
    """A loaded graph. A run uses only the thread that calls it, so callers choose the parallelism."""

    def __init__(self, graph: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def run(self, **inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, inputs)


class OneByOne:
    """For image encoders on a `Network`. A batch would share its int8 scales, so one stream would colour another."""

    batch_size = 1

    def __init__(self) -> None:
        self.threads = usable_cores()


def patches(picture: np.ndarray) -> np.ndarray:
    """A square RGB picture as a vision transformer's rows of patches, from -1 to 1."""
    grid = len(picture) // PATCH_SIDE
    cut = picture.reshape(grid, PATCH_SIDE, grid, PATCH_SIDE, 3).transpose(0, 2, 4, 1, 3)
    return cut.reshape(1, grid * grid, -1) / np.float32(127.5) - 1
