"""Packet sizes as a free sign of change: a frame that differs from the one before takes many bytes."""

OVER_PEAK = 1.8
OVER_MEAN = 5.0
FLOOR_BYTES = 200
PEAK_DECAY = 0.9
MEAN_WEIGHT = 0.02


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
        self._mean += (0.2 if surge else MEAN_WEIGHT) * (size - self._mean)
        return surge
