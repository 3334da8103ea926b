"""Texts that stand for whatever a picture may show."""

from pathlib import Path

COMMON_PHRASES = Path(__file__).with_name("common_phrases.txt")


def general_vocabulary() -> list[str]:
    """Things, places and activities. Model-written."""
    return Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()


def descriptions() -> list[str]:
    """Those, and the nouns and phrases that people use most when they describe pictures."""
    return general_vocabulary() + COMMON_PHRASES.read_text(encoding="utf-8").splitlines()
