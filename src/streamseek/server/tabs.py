"""What the server keeps for an open page between its requests.

A browser has six connections to a host for all its tabs, so no tab holds one open for video or for following.
"""

import threading
import time
from collections.abc import Callable

from streamseek.common.errors import Busy
from streamseek.common.limits import MAX_LISTENERS
from streamseek.search.ranking import Follower, Switch
from streamseek.server.live_video import LiveVideo

IDLE_SECONDS = 5.0  # after which a tab is taken to have gone


class Held[Thing]:
    """By a key that the tab makes up, for as long as it keeps asking."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._things: dict[str, tuple[Thing, float]] = {}

    def get(self, key: str, make: Callable[[], Thing]) -> Thing:
        held = self.current()
        if key not in held and len(held) >= MAX_LISTENERS:
            raise Busy(f"At most {MAX_LISTENERS} players can be open at once.")
        thing = held[key] if key in held else make()
        with self._lock:
            self._things[key] = thing, time.monotonic()
        return thing

    def current(self) -> dict[str, Thing]:
        with self._lock:
            oldest = time.monotonic() - IDLE_SECONDS
            self._things = {key: entry for key, entry in self._things.items() if entry[1] > oldest}
            return {key: thing for key, (thing, _) in self._things.items()}


class Following:
    """A follower that several threads may ask for its present choice."""

    def __init__(self, follower: Follower, on_switch: Callable[[], None]) -> None:
        self.follower = follower
        self._on_switch = on_switch
        self._lock = threading.Lock()
        self._choice = follower.poll()

    def choice(self) -> Switch:
        with self._lock:
            if self.follower.is_stale and (switch := self.follower.poll()):
                self._choice = switch
                self._on_switch()
            assert self._choice
            return self._choice


class Tabs:
    def __init__(self) -> None:
        self.videos = Held[LiveVideo]()
        self.followings = Held[Following]()
        self.switches = 0

    def note_switch(self) -> None:
        self.switches += 1

    def stale_followings(self) -> list[Following]:
        return [each for each in self.followings.current().values() if each.follower.is_stale]
