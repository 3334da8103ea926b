"""Dividing the machine between reading and decoding on one side, and looking on the other."""

import math

import numpy as np

IDLE_SHARE = 0.6  # of the cores for decoding while the encoder is idle
BUSY_SHARE = 0.05  # and while it is flat out. More sees cuts sooner, and leaves less time to look at them
THRIFTY_COST = 0.3  # of the cost of decoding every frame
# The share that reading and decoding together may take before they get a price, by the encoder's backlog in seconds.
BACKLOGS = (0.0, 0.3, 2.0)
PRICED_SHARES = (0.6, 0.4, 0.18)
HIGHEST_PRICE = 150.0  # higher would save little more, and leave the encoder only old frames
PRICE_SECONDS = 1.0  # in which twice the budget raises the price by a factor of e. Shorter makes it swing


def thrifty_streams(eager_cores: np.ndarray, cores: int, encoder_load: float) -> np.ndarray:
    """Which streams should stop decoding every frame. The dearest go first."""
    budget = cores * np.interp(encoder_load, [0, 1], [IDLE_SHARE, BUSY_SHARE])
    order = np.argsort(eager_cores, kind="stable")
    total = THRIFTY_COST * eager_cores.sum() + (1 - THRIFTY_COST) * eager_cores[order].cumsum()
    thrifty = np.empty(len(order), bool)
    thrifty[order] = total > budget
    return thrifty


def next_price(price: float, spent_seconds: float, elapsed_seconds: float, cores: int, backlog_seconds: float) -> float:
    """`Effort.price`, which rises while reading and decoding take more than their share, and falls back to 0."""
    budget = cores * float(np.interp(backlog_seconds, BACKLOGS, PRICED_SHARES))
    level = math.log1p(price) + (spent_seconds / budget - elapsed_seconds) / PRICE_SECONDS
    return math.expm1(min(max(level, 0), math.log1p(HIGHEST_PRICE)))
