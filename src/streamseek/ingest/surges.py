"""Packet sizes as a free sign of change: a frame that differs from the one before takes many bytes."""

OVER_PEAK = 1.8  # times the recent peak is a surge. Lower catches more cuts, and decodes more for nothing
OVER_MEAN = 5.0  # and so is this many times the mean
FLOOR_BYTES = 200  # on top of either, since a still picture's packets are tiny and uneven
PEAK_DECAY = 0.9  # at each packet. Lower notices a second cut sooner
MEAN_WEIGHT = 0.02  # of each packet in the mean
SURGE_WEIGHT = 0.2  # and of a surge, so that a lasting movement soon stops being one


class SurgeDetector:
    """For all packets but keyframes. The peak catches a cut, and the mean a subject easing into a still view."""

    def __init__(self) -> None:
        self._peak = 0.0
        self._mean = 0.0

    @property
    def is_idle(self) -> bool:
        """True for a stream of nothing but keyframes."""
        return not self._mean

    def is_surge(self, size: int) -> bool:
        surge = size > min(OVER_PEAK * self._peak, OVER_MEAN * self._mean) + FLOOR_BYTES
        self._peak = max(size, PEAK_DECAY * self._peak)
        self._mean += (SURGE_WEIGHT if surge else MEAN_WEIGHT) * (size - self._mean)
        return surge
