"""Packet sizes as a free sign of change: a frame that differs from the one before takes many bytes."""

OVER_USUAL = 1.75  # times the usual large packet is a surge. Lower catches more cuts, and decodes more for nothing
PEAK_SHARE = 0.7  # of the recent peak in that size, against the mean. The peak suits B-frames, which are small
OVER_MEAN = 6.0  # this many times the mean is a surge too
FLOOR_BYTES = 200  # on top of either, since a still picture's packets are tiny and uneven
PEAK_DECAY = 0.95  # at each packet. Lower notices a second cut sooner
MEAN_WEIGHT = 0.02  # of each packet in the mean
SURGE_WEIGHT = 0.2  # and of a surge, so that a lasting movement soon stops being one


class SurgeDetector:
    """For all packets but keyframes. The peak catches a cut, and the mean a subject easing into a still view."""

    def __init__(self) -> None:
        self._peak = 0.0
        self._mean = 0.0

    def excess(self, size: int) -> float:
        """Take the next packet's size. How many times it is the least that would be a surge."""
        usual = self._peak**PEAK_SHARE * self._mean ** (1 - PEAK_SHARE)
        excess = size / (min(OVER_USUAL * usual, OVER_MEAN * self._mean) + FLOOR_BYTES)
        self._peak = max(size, PEAK_DECAY * self._peak)
        self._mean += (SURGE_WEIGHT if excess > 1 else MEAN_WEIGHT) * (size - self._mean)
        return excess
