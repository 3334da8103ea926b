"""Spends the encoder where the picture changed, and still visits every view regularly.

A view is one stream's whole frame, or one zone of it. Each has an urgency, which is 1 when a look is
due on an idle machine. The busier the encoder, the more urgency a look needs, so routine looks
thin out evenly and leave room for the next cut. When cuts queue up, each first gets a glance: a
cheaper, rougher look, which a careful one follows when there is time.
"""

import math
from typing import NamedTuple

import numpy as np

from streamseek.arrays import grown
from streamseek.looks import change

SOONEST_SECONDS = 0.2
BRISK_SECONDS = 0.5  # between looks at a view whose meaning keeps changing
CALM_SECONDS = 4.0  # between looks at a view that moves but means the same
REVISIT_SECONDS = 8.0  # between looks at a still view
SMALL_SUBJECT, LARGE_SUBJECT = 0.004, 0.05  # shares of the view
NOTABLE_DISTANCE, LARGE_DISTANCE = 0.04, 0.1  # between the vectors of two looks
CUT_URGENCY, ROUGH_URGENCY, STIR_URGENCY, HIGHEST_BAR = 40.0, 12.0, 6.0, 12.0
LOAD_SECONDS, ACTIVITY_SECONDS = 3.0, 5.0
LONG_STEP_SECONDS = 0.4  # sketches further apart differ more, so they have a habit of their own
REST_SECONDS, FIXED_SECONDS = 1.0, 20.0  # a view that was still this long, this recently, is a fixed camera's
PASSING_SECONDS, CAREFUL_SECONDS = 0.8, 12.0  # between glances at it, and between careful looks
IDLE_LOAD = 0.1
LIKELY_CUT, QUEUE_SECONDS = 0.3, 0.1  # cuts that would take the encoder longer than this get glances

VIEW = np.dtype(
    [
        ("seen_at", np.float64),
        ("looked_at", np.float64),
        ("doubted_at", np.float64),
        ("careful_at", np.float64),
        ("unusual_at", np.float64),
        ("moved_at", np.float64),
        ("rested_at", np.float64),  # when it had last been still for a while, as only a fixed camera is
        ("usual_step", np.float32, (2, 2)),  # over short and over long gaps
        ("usual_activity", np.float32),
        ("drift", np.float32),  # share of the view that differs from the last look
        ("doubt", np.float32),  # likelihood of a cut since the last look
        ("doubt_in_hand", np.float32),  # the same for the look in progress
        ("pace", np.float32),  # seconds between looks while it moves
        ("active", bool),
        ("busy", bool),
        ("rough", bool),  # the last look was a glance
        ("unsettled", bool),  # the last look found a large change, which the next should confirm
        ("stirred", bool),  # something began to move since the last look
    ],
    align=True,
)


class Choice(NamedTuple):
    row: int
    glance: bool


class LookPolicy:
    """Views are numbered rows. Nothing here reads a clock."""

    def __init__(self, can_glance: bool = False) -> None:
        self.cut_delay_seconds = 0.0  # from a cut being seen to its look being done, lately
        self._can_glance = can_glance
        self._views = np.zeros(0, VIEW)
        self._latest = np.zeros((0, change.SKETCH_VALUES), np.float32)
        self._looked = self._latest.copy()
        self._vectors: dict[int, np.ndarray] = {}
        self._load, self._load_at, self._careful_cost = 0.0, -math.inf, 0.0

    def observe(self, rows: np.ndarray, sketches: np.ndarray, seconds: np.ndarray) -> None:
        """Take the newest sketch of each of these views."""
        self._views, self._latest, self._looked = (
            grown(array, rows.max() + 1) for array in (self._views, self._latest, self._looked)
        )
        sketches, views = sketches.reshape(len(rows), -1).astype(np.float32), self._views[rows]
        if (new := ~views["active"]).any():
            views[new] = 0
            views["active"][new], views["looked_at"][new], views["pace"][new] = True, -np.inf, BRISK_SECONDS
            views["rested_at"][new] = -np.inf
        before, gap = np.where(new[:, None], sketches, self._latest[rows]), seconds - views["seen_at"]

        step, habit = change.step_size(before, sketches), (np.arange(len(rows)), 1 * (gap > LONG_STEP_SECONDS))
        usual = np.maximum(views["usual_step"][habit], views["usual_step"][:, 0])
        views["doubted_at"] = np.where(views["doubt"] < LIKELY_CUT, seconds, views["doubted_at"])
        views["doubt"] = np.maximum(views["doubt"], change.cut_likelihood(step, usual))
        views["usual_step"][habit] = change.updated_usual_step(step, usual)
        activity = change.changed_share(before, sketches)
        views["moved_at"] = np.where(new | (activity >= SMALL_SUBJECT), seconds, views["moved_at"])
        views["rested_at"] = np.where(seconds - views["moved_at"] >= REST_SECONDS, seconds, views["rested_at"])
        views["rested_at"][views["doubt"] >= 2 * LIKELY_CUT] = -np.inf
        # A movement counts at its start. While it goes on, the distance between looks sets the pace.
        unusual = activity > 4 * views["usual_activity"] + SMALL_SUBJECT
        views["stirred"] |= unusual & (seconds - views["unusual_at"] >= REST_SECONDS)
        views["unusual_at"] = np.where(unusual, seconds, views["unusual_at"])
        views["usual_activity"] -= np.expm1(-np.clip(gap, 0, 1) / ACTIVITY_SECONDS) * (
            activity - views["usual_activity"]
        )
        views["drift"], views["seen_at"] = change.changed_share(self._looked[rows], sketches), seconds
        self._views[rows], self._latest[rows] = views, sketches

    def forget(self, row: int) -> None:
        if row < len(self._views):
            self._views["active"][row] = False
            self._vectors.pop(row, None)

    def choose(self, now: float) -> Choice | None:
        """The view to look at now, if any is worth it. Report the outcome to `finish`."""
        views = self._views
        age = np.minimum(now - views["looked_at"], 1e3)
        unseen = (views["seen_at"] > views["looked_at"]) & (age >= SOONEST_SECONDS)
        if not (ready := views["active"] & ~views["busy"] & (unseen | views["rough"])).any():
            return None
        moved = np.clip(views["drift"] / SMALL_SUBJECT, views["unsettled"], 1)
        # While something passes a fixed camera, glances keep up with it, between rarer careful looks.
        passing = (now - views["rested_at"] < FIXED_SECONDS) & (self._can_glance and self.load(now) > IDLE_LOAD)
        brisk = np.where(passing, PASSING_SECONDS, BRISK_SECONDS)
        eventful = views["stirred"] | views["unsettled"] | (passing & (views["drift"] >= LARGE_SUBJECT))
        urgency = (
            moved * age / np.maximum(views["pace"], brisk)
            + STIR_URGENCY * moved * (eventful & (age >= brisk))
            + ROUGH_URGENCY * (views["rough"] & ~passing)
            + CUT_URGENCY * views["doubt"]
            + (age / REVISIT_SECONDS) ** 3
        )
        row = int(np.argmax(np.where(ready, urgency, -1)))
        if urgency[row] < min(1 / max(1 - self.load(now), 0.01) ** 2, HIGHEST_BAR):
            return None
        pressing = ready & ((views["doubt"] >= LIKELY_CUT) | (age > 2.5 * REVISIT_SECONDS))
        glance = bool(self._can_glance and pressing[row] and pressing.sum() * self._careful_cost > QUEUE_SECONDS)
        view = views[row]
        glance |= bool(passing[row] and moved[row] and now - view["careful_at"] < CAREFUL_SECONDS)
        if view["stirred"] or view["doubt"] > 0:
            view["pace"] = BRISK_SECONDS / 2
        view["busy"], view["stirred"], view["rough"], view["drift"] = True, False, glance, 0
        view["looked_at"], view["doubt_in_hand"], view["doubt"] = view["seen_at"], view["doubt"], 0
        view["careful_at"] = view["careful_at"] if glance else now
        self._looked[row] = self._latest[row]
        return Choice(row, glance)

    def finish(self, row: int, vector: np.ndarray, now: float, cost_seconds: float) -> None:
        """`cost_seconds` is the look's share of the whole encoder: its duration over the number of threads."""
        self._load, self._load_at = self.load(now) + cost_seconds / LOAD_SECONDS, now
        view = self._views[row]
        if not view["rough"]:
            self._careful_cost += 0.2 * (cost_seconds - self._careful_cost)
        if view["doubt_in_hand"] >= LIKELY_CUT:
            self.cut_delay_seconds += 0.1 * (now - float(view["doubted_at"]) - self.cut_delay_seconds)
        view["busy"], view["doubt_in_hand"] = False, 0
        if not view["active"]:
            return
        distance = 1 - float(vector @ self._vectors.get(row, 0 * vector))
        view["unsettled"] = distance > LARGE_DISTANCE
        slowdown = NOTABLE_DISTANCE / max(distance, NOTABLE_DISTANCE / 4)
        view["pace"] = np.clip(view["pace"] * slowdown, BRISK_SECONDS, CALM_SECONDS)
        self._vectors[row] = vector

    def load(self, now: float) -> float:
        """The share of the encoder's time that recent looks took."""
        return self._load * math.exp(min(self._load_at - now, 0) / LOAD_SECONDS)

    @property
    def doubts(self) -> np.ndarray:
        """For each row, how likely it is that the scene changed since its last finished look."""
        return np.maximum(self._views["doubt"], self._views["doubt_in_hand"]) * self._views["active"]
