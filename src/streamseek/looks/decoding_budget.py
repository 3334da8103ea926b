"""Dividing the machine between decoding and looking."""

import numpy as np

IDLE_SHARE = 0.6  # of the cores for decoding while the encoder is idle
BUSY_SHARE = 0.05  # and while it is flat out. More sees cuts sooner, and leaves less time to look at them
THRIFTY_COST = 0.3  # of the cost of decoding every frame


def thrifty_streams(eager_cores: np.ndarray, cores: int, encoder_load: float) -> np.ndarray:
    """Which streams should stop decoding every frame. The dearest go first."""
    budget = cores * np.interp(encoder_load, [0, 1], [IDLE_SHARE, BUSY_SHARE])
    order = np.argsort(eager_cores, kind="stable")
    total = THRIFTY_COST * eager_cores.sum() + (1 - THRIFTY_COST) * eager_cores[order].cumsum()
    thrifty = np.empty(len(order), bool)
    thrifty[order] = total > budget
    return thrifty
