"""Moments when a camera cannot see: dazzled by headlights, say, or dark until its night lamp is on."""

import numpy as np

from streamseek.common.arrays import unit

BLIND_SECONDS = 8.0  # light that stays for longer is simply how the view looks now
HABIT_SECONDS = 3.0  # how soon a gradual change of light becomes the usual
LIGHT_LEVELS = 30  # a cell that is this much brighter or darker than usual has changed
OPPOSITE_SHARE = 0.04  # light only adds or only takes away. With more cells changed the other way, the scene has
GLARE_LEVEL = 225  # a cell that has become this bright is glare
GLARE_SHARE = 0.02  # and this much of it may dazzle. Lower keeps more alerts open through a passing light
SAME_PATTERN = 0.5  # a correlation
DARK_CONTRAST = 0.45  # of the usual


class Lighting:
    """For one view. Compares each sketch with how the view has lately been lit."""

    def __init__(self) -> None:
        self._usual: np.ndarray | None = None
        self._seen_at = 0.0  # when it last was not blind

    def is_blind(self, sketch: np.ndarray, seconds: float) -> bool:
        light = sketch[..., 1].astype(np.float32)  # green is near enough to brightness
        if self._usual is None or seconds - self._seen_at > BLIND_SECONDS:
            self._usual = light
            self._seen_at = seconds
        change = light - self._usual
        brighter = change > LIGHT_LEVELS
        darker = change < -LIGHT_LEVELS
        only_brighter, only_darker = (
            np.count_nonzero(each) <= OPPOSITE_SHARE * light.size for each in (darker, brighter)
        )
        is_blind: bool | np.bool = False
        if np.count_nonzero(brighter & (light >= GLARE_LEVEL)) >= GLARE_SHARE * light.size:
            # The exposure may dim the rest, which then keeps its pattern.
            is_blind = only_brighter or _correlation(light[~brighter], self._usual[~brighter]) > SAME_PATTERN
        elif only_darker and not only_brighter:
            is_blind = light.std() < DARK_CONTRAST * self._usual.std() or light.mean() < self._usual.mean() / 2
        if not is_blind:
            self._usual += min((seconds - self._seen_at) / HABIT_SECONDS, 1) * change
            self._seen_at = seconds
        return bool(is_blind)


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(unit(one - one.mean()) @ unit(other - other.mean()))
