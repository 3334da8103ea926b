"""Equation 9: streams with a steady subject and nothing but noise around it, as a control."""

import numpy as np

from streamseek.common.arrays import unit

MOST_MEMBERS = 20  # terms that are mixed into one subject
SWITCH_CHANCE = 0.02  # of a new subject at each step


def synthetic_tracks(members: np.ndarray, count: int, length: int, noise: float, seed: int = 0) -> list[np.ndarray]:
    """Each frame is the mean of up to 20 `members`, plus normal noise about `noise` long (α)."""
    random = np.random.default_rng(seed)
    tracks = []
    for _ in range(count):
        subject = (random.random(length) < SWITCH_CHANCE).cumsum()
        sizes = random.integers(1, MOST_MEMBERS + 1, subject[-1] + 1)
        means = np.stack([members[random.integers(len(members), size=size)].mean(axis=0) for size in sizes])
        jitter = random.standard_normal((length, members.shape[1]), np.float32) / members.shape[1] ** 0.5
        tracks.append(unit(means[subject] + noise * jitter).astype(np.float16))
    return tracks
