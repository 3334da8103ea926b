"""Texts that stand for whatever a picture may show."""

from pathlib import Path

COMMON_PHRASES = Path(__file__).with_name("common_phrases.txt")
# People seldom describe a picture of nothing. Without these, bare asphalt is best described as "cars passing".
SURFACES = (
    "asphalt, concrete, paving stones, gravel, sand, soil, grass, snow, water, floor tiles, carpet, wooden flooring, "
    "brickwork, plaster, road markings, foliage, shadows, sky"
).split(", ")
SURFACE_WORDINGS = ("{}", "bare {}", "a patch of {}", "{} seen from above", "a blurry picture of {}")


def general_vocabulary() -> list[str]:
    """Things, places and activities. Model-written."""
    return Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()


def descriptions() -> list[str]:
    """Those, the nouns and phrases that people use most when they describe pictures, and bare surfaces."""
    surfaces = [wording.format(surface) for surface in SURFACES for wording in SURFACE_WORDINGS]
    common = COMMON_PHRASES.read_text(encoding="utf-8").splitlines()
    return list(dict.fromkeys([*general_vocabulary(), *common, *surfaces]))
