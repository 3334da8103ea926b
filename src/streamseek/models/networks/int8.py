"""Int8 weights for a linear layer whose inputs have outliers.

ONNX Runtime rounds a layer's whole input with one scale. A few channels of these models peak at
hundreds of times the rest, which would round everything else to zero. So those channels stay in
float, and the others are evened out against their weights before rounding.
"""

from dataclasses import dataclass

import numpy as np

OUTLIER_RATIO = 3.0  # a channel that peaks this far above the typical one stays in float
MAX_OUTLIERS = 64  # in a layer. More is more exact, and slower


@dataclass(frozen=True)
class Int8Layer:
    input_gain: np.ndarray  # for each input channel; zero for the outliers
    outliers: np.ndarray  # the input channels to multiply in float
    weight: np.ndarray
    scale: np.ndarray  # for each output channel
    bias: np.ndarray


def quantize(weight: np.ndarray, bias: np.ndarray, mean: np.ndarray, peak: np.ndarray, limit: int) -> Int8Layer:
    """Round `weight` (inputs by outputs) to ±`limit`, given the mean and peak of each input channel."""
    typical = np.median(peak)
    highest = np.argsort(-peak)[:MAX_OUTLIERS]
    stands_out = peak[highest] > OUTLIER_RATIO * typical
    outliers = np.sort(highest[stands_out])
    # The floor keeps a channel that was silent in the sample from being amplified.
    gain = np.sqrt(np.abs(weight).max(axis=1) / np.maximum(peak, typical / 2)) + 1e-8
    evened = weight / gain[:, None]
    gain[outliers] = 0
    evened[outliers] = 0
    scale = np.abs(evened).max(axis=0) / limit + 1e-12
    rounded = np.rint(evened / scale)
    mean_error = (mean * gain) @ (evened - rounded * scale)
    return Int8Layer(gain, outliers.astype(np.int64), rounded.astype(np.int8), scale, bias + mean_error)
