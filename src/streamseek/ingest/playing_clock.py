"""A file's timestamps as seconds of playing, which count on through splices."""

import math

REORDER_SECONDS = 0.5  # a longer step back is a new start, and not frames out of order
STRAY_SECONDS = 1.0  # unless it is undone within this much playing, as when a lost keyframe has upset the decoder


class PlayingClock:
    def __init__(self) -> None:
        self.seconds: float | None = None  # since the first frame
        self._before: float | None = None
        self._left_time = self._left_seconds = -math.inf  # where it last stepped back from

    def advance(self, time: float | None, usual_step: float, longest_step: float) -> float:
        """For each frame. A step beyond the longest is a splice too, and not a pause."""
        before = self._before
        self._before = time
        if self.seconds is None:
            self.seconds = 0.0
        elif time is None or before is None:
            self.seconds += usual_step
        else:
            step = time - before
            if self.seconds - self._left_seconds > STRAY_SECONDS:
                self._left_time = -math.inf
            if step > REORDER_SECONDS and 0 < time - self._left_time <= REORDER_SECONDS:
                self.seconds = max(self.seconds, self._left_seconds + time - self._left_time)
                self._left_time = -math.inf
            elif step < -REORDER_SECONDS or step > longest_step:
                if step < 0 and before > self._left_time:
                    self._left_time, self._left_seconds = before, self.seconds
                self.seconds += usual_step
            elif step < 0:
                self._before = before
            else:
                self.seconds += step
        return self.seconds
