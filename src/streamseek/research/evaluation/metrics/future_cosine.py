"""Mean cosine to the future: cos(x̂ₜ, xₜ₊Δₜ) over every t that has a future."""

import numpy as np

from streamseek.common.arrays import unit


def future_cosine(outputs: np.ndarray, track: np.ndarray, gap_steps: int) -> float:
    """For one video."""
    if len(track) <= gap_steps:
        return np.nan
    return float(np.vecdot(unit(outputs[:-gap_steps]), unit(track[gap_steps:].astype(np.float32))).mean())
