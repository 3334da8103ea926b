"""A general vocabulary of things, places and activities. Model-written."""

from pathlib import Path


def general_vocabulary() -> list[str]:
    return Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
