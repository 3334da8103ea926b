"""Threads that can be told apart in the report of a crash."""

import re
import threading
from collections.abc import Callable
from types import FunctionType


def start_thread(job: Callable[[], None], stream_key: int | None) -> threading.Thread:
    thread = threading.Thread(target=run_for_stream, args=(job, stream_key), name=f"stream {stream_key}", daemon=True)
    thread.start()
    return thread


def run_for_stream[Result](job: Callable[[], Result], stream_key: int | None) -> Result:
    """`faulthandler` prints function names and nothing else, so the key goes into one."""
    return FunctionType(_run.__code__.replace(co_name=f"stream_{stream_key}"), {})(job)


def stream_in(crash_report: str) -> int | None:
    found = re.search(r" in stream_(\d+)", crash_report)
    return int(found[1]) if found else None


def _run(job: Callable[[], object]) -> object:
    return job()
