"""Spends the encoder where the picture changed, and still visits every view regularly.

A view is one stream's whole frame, or one zone of it. Each has an urgency, which is 1 when a look is
due on an idle machine. The busier the encoder, the more urgency a look needs, so routine looks
thin out evenly and leave room for the next cut.
"""

import math

import numpy as np

from streamseek.arrays import grown
from streamseek.looks import change

SOONEST_SECONDS = 0.2
BRISK_SECONDS = 0.5  # between looks at a view whose meaning keeps changing
CALM_SECONDS = 4.0  # between looks at a view that moves but means the same
REVISIT_SECONDS = 8.0  # between looks at a still view
SMALL_SUBJECT = 0.004  # share of the view
NOTABLE_DISTANCE, LARGE_DISTANCE = 0.04, 0.08  # between the vectors of two looks
CUT_URGENCY, STIR_URGENCY, HIGHEST_BAR = 60.0, 8.0, 12.0
LOAD_SECONDS, ACTIVITY_SECONDS = 3.0, 5.0

VIEW = np.dtype(
    [
        ("active", bool),
        ("busy", bool),
        ("seen_at", np.float64),
        ("looked_at", np.float64),
        ("usual_step", np.float32, 2),
        ("usual_activity", np.float32),
        ("drift", np.float32),  # share of the view that differs from the last look
        ("doubt", np.float32),  # likelihood of a cut since the last look
        ("doubt_in_hand", np.float32),  # the same for the look in progress
        ("unsettled", bool),  # the last look found a large change, which the next should confirm
        ("stirred", bool),  # something began to move since the last look
        ("pace", np.float32),  # seconds between looks while it moves
    ]
)


class LookPolicy:
    """Views are numbered rows. Nothing here reads a clock."""

    def __init__(self) -> None:
        self._views = np.zeros(0, VIEW)
        self._latest = np.zeros((0, change.SKETCH_VALUES), np.float32)
        self._looked = self._latest.copy()
        self._vectors: dict[int, np.ndarray] = {}
        self._load, self._load_at = 0.0, -math.inf

    def observe(self, rows: np.ndarray, sketches: np.ndarray, seconds: np.ndarray) -> None:
        """Take the newest sketch of each of these views."""
        self._views, self._latest, self._looked = (
            grown(array, rows.max() + 1) for array in (self._views, self._latest, self._looked)
        )
        sketches = sketches.reshape(len(rows), -1).astype(np.float32)
        views = self._views[rows]
        new = ~views["active"]
        views[new] = (True, False, 0, -np.inf, 0, 0, 0, 0, 0, False, False, BRISK_SECONDS)
        before = np.where(new[:, None], sketches, self._latest[rows])

        step = change.step_size(before, sketches)
        views["doubt"] = np.maximum(views["doubt"], change.cut_likelihood(step, views["usual_step"]))
        views["usual_step"] = change.updated_usual_step(step, views["usual_step"])
        activity = change.changed_share(before, sketches)
        views["stirred"] |= activity > 4 * views["usual_activity"] + SMALL_SUBJECT
        weight = 1 - np.exp(-np.clip(seconds - views["seen_at"], 0, 1) / ACTIVITY_SECONDS)
        views["usual_activity"] += weight * (activity - views["usual_activity"])
        views["drift"] = change.changed_share(self._looked[rows], sketches)
        views["seen_at"] = seconds
        self._views[rows], self._latest[rows] = views, sketches

    def forget(self, row: int) -> None:
        if row < len(self._views):
            self._views["active"][row] = False
            self._vectors.pop(row, None)

    def choose(self, now: float) -> int | None:
        """The view to look at now, if any is worth it. Report the outcome to `finish`."""
        views = self._views
        age = np.minimum(now - views["looked_at"], 1e3)
        ready = views["active"] & ~views["busy"] & (views["seen_at"] > views["looked_at"]) & (age >= SOONEST_SECONDS)
        if not ready.any():
            return None
        moved = np.clip(views["drift"] / SMALL_SUBJECT, views["unsettled"], 1)
        urgency = (
            moved * age / np.maximum(views["pace"], BRISK_SECONDS)
            + STIR_URGENCY * moved * ((views["stirred"] | views["unsettled"]) & (age >= BRISK_SECONDS))
            + CUT_URGENCY * views["doubt"]
            + (age / REVISIT_SECONDS) ** 3
        )
        row = int(np.argmax(np.where(ready, urgency, -1)))
        if urgency[row] < min(1 / max(1 - self.load(now), 0.01) ** 2, HIGHEST_BAR):
            return None
        view = views[row]
        if view["stirred"] or view["doubt"] > 0:
            view["pace"] = BRISK_SECONDS / 2
        view["busy"], view["stirred"], view["looked_at"], view["drift"] = True, False, view["seen_at"], 0
        view["doubt_in_hand"], view["doubt"] = view["doubt"], 0
        self._looked[row] = self._latest[row]
        return row

    def finish(self, row: int, vector: np.ndarray, now: float, cost_seconds: float) -> None:
        """`cost_seconds` is the look's share of the whole encoder: its duration over the number of threads."""
        self._load, self._load_at = self.load(now) + cost_seconds / LOAD_SECONDS, now
        view = self._views[row]
        view["busy"], view["doubt_in_hand"] = False, 0
        if not view["active"]:
            return
        distance = 1 - float(vector @ self._vectors.get(row, 0 * vector))
        view["unsettled"] = distance > LARGE_DISTANCE
        slowdown = NOTABLE_DISTANCE / max(distance, NOTABLE_DISTANCE / 2)
        view["pace"] = np.clip(view["pace"] * slowdown, BRISK_SECONDS, CALM_SECONDS)
        self._vectors[row] = vector

    def load(self, now: float) -> float:
        """The share of the encoder's time that recent looks took."""
        return self._load * math.exp(min(self._load_at - now, 0) / LOAD_SECONDS)

    @property
    def doubts(self) -> np.ndarray:
        """For each row, how likely it is that the scene changed since its last finished look."""
        return np.maximum(self._views["doubt"], self._views["doubt_in_hand"]) * self._views["active"]
