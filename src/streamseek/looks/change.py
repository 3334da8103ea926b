"""How pictures differ, measured on sketches: 32 by 18 RGB cells, cheap enough to make of every stream all the time."""

import numpy as np

from streamseek.common.arrays import unit

SKETCH_WIDTH = 32
SKETCH_HEIGHT = 18
SKETCH_VALUES = SKETCH_WIDTH * SKETCH_HEIGHT * 3
NOISE_LEVELS = 14  # of 255. Lower notices fainter subjects, and takes more noise for movement
# What a step must exceed, on top of the view's usual motion, to look like a cut: in levels, and in pattern.
CUT_FLOORS = np.array([15.0, 0.2], np.float32)
CUT_ONSET = 0.9  # of that, where a cut's likelihood starts to rise. Lower finds softer cuts, and false ones
RISING_WEIGHT = 0.35  # of a larger step in the usual one. Higher gets used to shake sooner
FALLING_WEIGHT = 0.2  # and of a smaller one. Higher is sooner ready for a cut after shake
PALETTE_LEVELS = 6  # of each channel
# From where a new palette, and a new pattern, start to speak for a cut, to where they leave no doubt.
PALETTE_RANGE = (0.15, 0.35)
PATTERN_RANGE = (0.35, 0.6)


def changed_share(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The share of each sketch that differs by more than sensor and codec noise."""
    return (np.abs(after - before) > NOISE_LEVELS).mean(axis=1)


def step_size(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Two columns: the mean difference in levels, and one minus the correlation, which ignores exposure."""
    patterns = [unit(sketch - sketch.mean(axis=1, keepdims=True)) for sketch in (before, after)]
    return np.stack([np.abs(after - before).mean(axis=1), 1 - np.vecdot(*patterns)], axis=1)


def cut_likelihood(step: np.ndarray, usual_step: np.ndarray, floors: np.ndarray = CUT_FLOORS) -> np.ndarray:
    """From 0 to 1. A shaking camera takes large steps all the time; a new scene takes one out of the ordinary."""
    excess = np.sqrt(np.maximum(step / (usual_step + floors), 0).prod(axis=1))
    return np.clip(excess - CUT_ONSET, 0, 1)


def palette_cut_likelihood(before: np.ndarray, after: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Over seconds, a moving camera takes steps as large as a cut's. But its scene keeps its colours."""
    likelihoods = np.interp(step[:, 1], PATTERN_RANGE, (0, 1))
    for row in np.flatnonzero(likelihoods).tolist():
        shared = np.sqrt(_palette(before[row]) * _palette(after[row])).sum()  # Bhattacharyya's coefficient
        likelihoods[row] *= np.interp(1 - shared, PALETTE_RANGE, (0, 1))
    return likelihoods


def updated_usual_step(step: np.ndarray, usual_step: np.ndarray) -> np.ndarray:
    """Quick to rise and slow to fall, since shake comes in bursts. Capped, so that one cut does not hide the next."""
    return usual_step + np.where(step > usual_step, RISING_WEIGHT, FALLING_WEIGHT) * (
        np.minimum(step, 2 * usual_step + CUT_FLOORS) - usual_step
    )


def _palette(sketch: np.ndarray) -> np.ndarray:
    """The share of its cells that have each colour."""
    levels = (sketch.reshape(-1, 3) * (PALETTE_LEVELS / 256)).astype(int)
    return np.bincount(levels @ PALETTE_LEVELS ** np.arange(3), minlength=PALETTE_LEVELS**3) / len(levels)
