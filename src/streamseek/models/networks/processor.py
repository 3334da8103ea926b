"""How wide int8 weights may be on this processor."""

from pathlib import Path

import numpy as np

from streamseek.models.runtime import Network

FULL_LIMIT = 127
CLIPPED_LIMIT = 64
# Shipped ready-made, since every start runs it and the library that builds graphs is slow to import.
TRIAL = Path(__file__).with_name("width_trial.onnx")
TRIAL_SIDE = 64


def exact_weight_limit() -> int:
    """127, or 64 where the fast kernel adds pairs of products in 16 bits (x86 without VNNI) and would clip."""
    (sums,) = Network(TRIAL).run(ones=np.ones((TRIAL_SIDE, TRIAL_SIDE), np.float32))
    return FULL_LIMIT if np.allclose(sums, TRIAL_SIDE * FULL_LIMIT, rtol=1e-3) else CLIPPED_LIMIT
