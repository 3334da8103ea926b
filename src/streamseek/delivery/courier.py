"""A queue and a thread for each receiver, so that a dead one holds up nothing else."""

import contextlib
import logging
import threading
from collections import Counter, deque
from collections.abc import Callable

from streamseek.errors import StreamseekError
from streamseek.store.alerts import AlertStore, Delivery

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1.0, 60.0
MOST_QUEUED = 10_000  # further ones wait in the store until the next start
THREAD_NAME = "streamseek courier"

Lane = tuple[str, str]  # a watch and one of its channels
log = logging.getLogger(__name__)
# These log each request's address, which is often the receiver's key. The program's own requests are left alone.
for library in ("httpx", "httpcore.http11", "urllib3.connection", "urllib3.connectionpool"):
    logging.getLogger(library).addFilter(lambda record: threading.current_thread().name != THREAD_NAME)


class Courier:
    """`send` raises if the receiver did not accept the message. Messages of one lane keep their order."""

    def __init__(self, store: AlertStore, send: Callable[[Delivery], None]) -> None:
        self.outcomes: Counter[tuple[str, str]] = Counter()  # by kind of channel, and "sent" or "failed"
        self.errors: dict[Lane, str] = {}
        self._store, self._send = store, send
        self._lanes: dict[Lane, deque[Delivery]] = {}
        self._lock, self._closed = threading.Condition(), False

    def dispatch(self, delivery: Delivery) -> None:
        lane = delivery.message["watch"], delivery.channel
        with self._lock:
            if lane not in self._lanes:
                self._lanes[lane] = deque()
                threading.Thread(target=self._run, args=(lane,), name=THREAD_NAME, daemon=True).start()
            if len(self._lanes[lane]) < MOST_QUEUED:
                self._lanes[lane].append(delivery)

    @property
    def waiting(self) -> int:
        with self._lock:
            return sum(map(len, self._lanes.values()))

    def retry_now(self) -> None:
        """For when an address may have been corrected or removed."""
        with self._lock:
            self._lock.notify_all()

    def close(self) -> None:
        self._closed = True
        self.retry_now()

    def _run(self, lane: Lane) -> None:
        pause = 0.0
        while not self._closed:
            with self._lock:
                self._lock.wait(pause)
                if self._closed or not (queue := self._lanes[lane]):
                    del self._lanes[lane]
                    return
            if self._attempt(lane, queue[0]):
                queue.popleft()
                pause = 0
            else:
                pause = min(max(2 * pause, FIRST_RETRY_SECONDS), LONGEST_RETRY_SECONDS)

    def _attempt(self, lane: Lane, delivery: Delivery) -> bool:
        kind = delivery.channel.partition(":")[0]
        try:
            self._send(delivery)
        except Exception as error:
            # Another library's message may quote the address and its key.
            cause = str(error) if isinstance(error, StreamseekError) else type(error).__name__
            if lane not in self.errors:
                log.warning("Watch %r: its %s failed and will be tried again: %s", lane[0], kind, cause)
            self.errors[lane] = f"{kind}: {cause}"
            self.outcomes[kind, "failed"] += 1
            return False
        self.errors.pop(lane, None)
        self.outcomes[kind, "sent"] += 1
        if not self._closed:
            with contextlib.suppress(StreamseekError):  # then it is sent again after a restart
                self._store.settle(delivery)
        return True
