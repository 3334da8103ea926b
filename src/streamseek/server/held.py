"""What the server keeps for a client between its requests."""

import threading
import time
from collections.abc import Callable

from streamseek.common.errors import Busy


class Held[Thing]:
    """By a key, for as long as someone keeps asking. `what` names them in a message."""

    def __init__(self, what: str, most: int, idle_seconds: float) -> None:
        self._what = what
        self._most = most
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._things: dict[str, tuple[Thing, float]] = {}

    def get(self, key: str, make: Callable[[], Thing]) -> Thing:
        held = self.current()
        if key not in held and len(held) >= self._most:
            raise Busy(f"At most {self._most} {self._what} can be open at once.")
        thing = held[key] if key in held else make()
        with self._lock:
            thing, _ = self._things.get(key, (thing, 0))  # another request may have made one meanwhile
            self._things[key] = thing, time.monotonic()
        return thing

    def current(self) -> dict[str, Thing]:
        with self._lock:
            oldest = time.monotonic() - self._idle_seconds
            self._things = {key: entry for key, entry in self._things.items() if entry[1] > oldest}
            return {key: thing for key, (thing, _) in self._things.items()}
