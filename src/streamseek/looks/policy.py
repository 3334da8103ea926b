"""Spends the encoder where the picture changed, and still visits every view regularly.

A view is one stream's whole frame, or one zone of it. Each has an urgency, which is 1 when a look is
due on an idle machine. The busier the encoder, the more urgency a look needs, so routine looks
thin out evenly and leave room for the next cut. When cuts queue up, each first gets a glance: a
cheaper, rougher look, which a careful one follows when there is time.
"""

from typing import NamedTuple

import numpy as np

from streamseek.arrays import grown
from streamseek.looks.load import EncoderLoad
from streamseek.looks.motion import LARGE_SUBJECT, LIKELY_CUT, SMALL_SUBJECT, Motion

SOONEST_SECONDS = 0.2
BRISK_SECONDS = 0.5  # between looks at a view whose meaning keeps changing
CALM_SECONDS = 4.0  # between looks at a view that moves but means the same
REVISIT_SECONDS = 8.0  # between looks at a still view
NOTABLE_DISTANCE, LARGE_DISTANCE = 0.04, 0.1  # between the vectors of two looks
CUT_URGENCY, ROUGH_URGENCY, STIR_URGENCY, HIGHEST_BAR = 40.0, 12.0, 6.0, 12.0
FIXED_SECONDS = 20.0  # a view that rested this recently is a fixed camera's
PASSING_SECONDS, CAREFUL_SECONDS = 1.1, 60.0  # between glances at it, and between careful looks while it moves
PATIENCE = 2  # its routine looks are this many times as far apart
ENTRY_SECONDS, OVER_SECONDS = 3.0, 0.3  # since its rest ended, and since its movement did
OVERDUE_SECONDS = 2.5 * REVISIT_SECONDS  # a routine look comes before this, unless the encoder cannot keep up
MOST_IN_VAIN, VAIN_SECONDS = 4.5, 10.0  # movement that lately meant nothing, such as a conveyor, is no entry
GLANCE_DISTANCE = 0.07  # between a glance and a careful look at the same picture
IDLE_LOAD = 0.1
QUEUE_SECONDS = 0.1  # cuts that would take the encoder longer than this get glances

VIEW = np.dtype(
    [
        ("looked_at", np.float64),
        ("careful_at", np.float64),
        ("doubt_in_hand", np.float32),  # likelihood of a cut before the look in progress
        ("pace", np.float32),  # seconds between looks while it moves
        ("in_vain", np.float32),  # a fading count of the looks since one found a large change
        ("active", bool),
        ("busy", bool),
        ("rough", bool),  # the last look was a glance
        ("was_rough", bool),  # and the one before it
        ("unsettled", bool),  # the last look found a large change, which the next should confirm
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
        self.load = EncoderLoad()
        self._can_glance, self._motion = can_glance, Motion()
        self._views = np.zeros(0, VIEW)
        self._vectors: dict[int, np.ndarray] = {}

    def observe(self, rows: np.ndarray, sketches: np.ndarray, seconds: np.ndarray) -> None:
        """Take the newest sketch of each of these views."""
        self._views = views = grown(self._views, rows.max() + 1)
        new = ~views["active"][rows]
        if len(fresh := rows[new]):
            views[fresh] = 0
            views["active"][fresh], views["looked_at"][fresh], views["pace"][fresh] = True, -np.inf, BRISK_SECONDS
        self._motion.observe(rows, sketches, seconds, new)

    def forget(self, row: int) -> None:
        if row < len(self._views):
            self._views["active"][row] = False
            self._vectors.pop(row, None)

    def choose(self, now: float) -> Choice | None:
        """The view to look at now, if any is worth it. Report the outcome to `finish`."""
        views, motion, load = self._views, self._motion.views, self.load.share(now)
        age = np.minimum(now - views["looked_at"], 1e3)
        unseen = (motion["seen_at"] > views["looked_at"]) & (age >= SOONEST_SECONDS)
        if not (ready := views["active"] & ~views["busy"] & (unseen | views["rough"])).any():
            return None
        moved = np.clip(motion["drift"] / SMALL_SUBJECT, views["unsettled"], 1)
        sparing = self.sparing(now)
        eventful = motion["stirred"] | views["unsettled"] | self._comes_or_goes(now, age, sparing)
        brisk, routine = np.where(sparing, PASSING_SECONDS, BRISK_SECONDS), age / np.where(sparing, PATIENCE, 1)
        urgency = (
            moved * routine / np.maximum(views["pace"], brisk)
            + STIR_URGENCY * moved * (eventful & (age >= brisk))
            + ROUGH_URGENCY * (views["rough"] & ~sparing)
            + CUT_URGENCY * motion["doubt"]
            + (routine / REVISIT_SECONDS) ** 3
        )
        row = int(np.argmax(np.where(ready, urgency, -1)))
        if urgency[row] < min(1 / max(1 - load, 0.01) ** 2, HIGHEST_BAR):
            return None
        pressing = ready & ((motion["doubt"] >= LIKELY_CUT) | (routine > OVERDUE_SECONDS))
        glance = bool(self._can_glance and pressing[row] and pressing.sum() * self.load.careful_cost > QUEUE_SECONDS)
        glance |= bool(sparing[row] and moved[row] and now - views["careful_at"][row] < CAREFUL_SECONDS)
        self._begin(row, glance, now)
        return Choice(row, glance)

    def finish(self, row: int, vector: np.ndarray, now: float, cost_seconds: float) -> None:
        view = self._views[row]
        self.load.add(now, cost_seconds, careful=not view["rough"])
        if view["doubt_in_hand"] >= LIKELY_CUT:
            delay = now - float(self._motion.views["doubted_at"][row])
            self.cut_delay_seconds += 0.1 * (delay - self.cut_delay_seconds)
        view["busy"], view["doubt_in_hand"] = False, 0
        if not view["active"]:
            return
        distance = 1 - float(vector @ self._vectors.get(row, 0 * vector))
        distance -= GLANCE_DISTANCE * (view["rough"] != view["was_rough"])
        view["unsettled"] = distance > LARGE_DISTANCE
        view["in_vain"] = 0 if view["unsettled"] else view["in_vain"] + 1
        slowdown = NOTABLE_DISTANCE / max(distance, NOTABLE_DISTANCE / 4)
        view["pace"] = np.clip(view["pace"] * slowdown, BRISK_SECONDS, CALM_SECONDS)
        self._vectors[row] = vector

    def sparing(self, now: float) -> np.ndarray:
        """The rows of fixed cameras, once the encoder has other work. What passes them gets glances."""
        busy = self._can_glance and self.load.share(now) > IDLE_LOAD
        return (now - self._motion.views["rested_at"] < FIXED_SECONDS) & busy

    @property
    def doubts(self) -> np.ndarray:
        """For each row, how likely it is that the scene changed since its last finished look."""
        return np.maximum(self._motion.views["doubt"], self._views["doubt_in_hand"]) * self._views["active"]

    def _comes_or_goes(self, now: float, age: np.ndarray, sparing: np.ndarray) -> np.ndarray:
        """A large movement as it starts and once it is over, since a look at its edge may show too little."""
        motion = self._motion.views
        starting, over = (
            now - motion["rested_at"] < ENTRY_SECONDS,
            motion["seen_at"] - motion["moved_at"] >= OVER_SECONDS,
        )
        promising = ~sparing | (self._views["in_vain"] * np.exp(-age / VAIN_SECONDS) < MOST_IN_VAIN)
        return (starting | over) & (motion["drift"] >= LARGE_SUBJECT) & promising

    def _begin(self, row: int, glance: bool, now: float) -> None:
        view, motion = self._views[row], self._motion.views[row]
        if motion["stirred"] or motion["doubt"] > 0:
            view["pace"] = BRISK_SECONDS / 2
        view["busy"], view["was_rough"], view["rough"] = True, view["rough"], glance
        view["in_vain"] *= np.exp((view["looked_at"] - now) / VAIN_SECONDS)
        view["careful_at"] = view["careful_at"] if glance else now
        view["looked_at"], view["doubt_in_hand"] = motion["seen_at"], motion["doubt"]
        self._motion.looked(row)
