"""Observations that wait for the next report."""

from collections import defaultdict
from collections.abc import Collection

from streamseek.analysers.observation import Observation, Observations


class Unreported:
    """A vector says how things are now, so a newer one replaces it. Words all count, so they are all kept."""

    def __init__(self) -> None:
        self._waiting: dict[str, dict[object, Observation]] = defaultdict(dict)  # by analyser

    def add(self, analyser: str, observation: Observation) -> None:
        place = (observation.view, observation.subject) if observation.words is None else object()
        self._waiting[analyser][place] = observation

    def drop(self, views: Collection[int]) -> None:
        for analyser, waiting in self._waiting.items():
            self._waiting[analyser] = {place: each for place, each in waiting.items() if each.view not in views}

    def take(self) -> list[Observations]:
        taken = [Observations.of(analyser, [*each.values()]) for analyser, each in self._waiting.items() if each]
        self._waiting.clear()
        return taken
