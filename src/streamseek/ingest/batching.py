"""Reading a live source a few packets at a time. To wake a thread for a packet costs more than to read it."""

import math

SECONDS_AT_UNIT_PRICE = 0.05  # between batches. The best length grows with the root of the price
SHORTEST_SECONDS = 0.1  # less would save nothing
LONGEST_SECONDS = 0.3
MARGIN_SECONDS = 0.07  # a packet this fresh is taken for the last that has come. Less makes more reads wait
RECORD_SECONDS = 0.015  # a packet that is sooner than any before by this much is part of a burst
PROBE_SECONDS = 0.15  # for which every packet is read as it comes, to learn how soon they do
PROBE_SPACING_SECONDS = 3.0  # shorter suits a source whose timestamps run slow
DRIFT_SECONDS = 0.02  # by which packets may come later from probe to probe. More lets a starved reader fall behind


class Batcher:
    """A read cannot say whether it would wait, so that is judged by timestamps. Nothing here reads a clock.

    `phase`, from 0 to 1, keeps the streams from all waking at once and queueing for the interpreter.
    """

    def __init__(self, phase: float) -> None:
        self._phase = phase
        self._least_lag = math.inf  # of the clock behind the timestamps
        self._probe_at = -math.inf

    def pause(self, video_seconds: float, now: float, price: float) -> float:
        """Seconds to wait after the packet with this time, before reading the next."""
        if not _interval(price):
            return 0.0
        if now > self._probe_at + PROBE_SPACING_SECONDS:
            self._probe_at = now
            self._least_lag += DRIFT_SECONDS
        lag = now - video_seconds
        waited = lag - self._least_lag
        self._least_lag = min(self._least_lag, lag)
        if now < self._probe_at + PROBE_SECONDS or not -RECORD_SECONDS < waited < MARGIN_SECONDS:
            return 0.0
        return self.slack(now, price)

    def slack(self, due: float, price: float) -> float:
        """Seconds from then until the next batch."""
        interval = _interval(price)
        return interval * (1 - (due / interval + self._phase) % 1) if interval else 0.0


def _interval(price: float) -> float:
    seconds = min(SECONDS_AT_UNIT_PRICE * math.sqrt(price), LONGEST_SECONDS)
    return seconds if seconds >= SHORTEST_SECONDS else 0.0
