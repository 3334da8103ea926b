"""How busy the encoder is."""

import math

LOAD_SECONDS = 3.0  # over which it is averaged. Shorter reacts to each burst of cuts
COST_WEIGHT = 0.2  # of the newest look in the costs


class EncoderLoad:
    """A cost is a look's share of the whole encoder: its duration over the number of threads."""

    def __init__(self) -> None:
        self.careful_cost = 0.0  # of one careful look, lately
        self.usual_cost = 0.0  # of any look
        self._share = 0.0
        self._at = -math.inf

    def add(self, now: float, cost_seconds: float, careful: bool) -> None:
        self._share = self.share(now) + cost_seconds / LOAD_SECONDS
        self._at = now
        self.usual_cost += COST_WEIGHT * (cost_seconds - self.usual_cost)
        if careful:
            self.careful_cost += COST_WEIGHT * (cost_seconds - self.careful_cost)

    def share(self, now: float) -> float:
        """Of the encoder's time, that recent looks took."""
        return self._share * math.exp(min(self._at - now, 0) / LOAD_SECONDS)
