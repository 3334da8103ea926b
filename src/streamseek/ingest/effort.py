"""How much one stream may spend on reading and decoding, and what it has spent."""

from dataclasses import dataclass


@dataclass
class Effort:
    """Shared with whoever divides the machine among streams. Each field is written by one thread."""

    thrifty: bool = False  # decode keyframes, and the rest only when the packets hint at a change
    fixed_camera: bool = False  # which has no cuts to catch
    # The seconds of out-of-date answers that a second of processor time has to save. 0 while there is time for all.
    price: float = 0.0
    eager_cores: float = 0.0  # what decoding every frame costs, or would
    reading_seconds: float = 0.0  # of processor time, so far
    decoding_seconds: float = 0.0
    _taken_seconds: float = 0.0

    def take_seconds(self) -> float:
        """What was spent since the last call."""
        before = self._taken_seconds
        self._taken_seconds = self.reading_seconds + self.decoding_seconds
        return self._taken_seconds - before
