"""How much of the machine this process may use."""

import ctypes
import math
import os
import platform
import sys
from pathlib import Path

CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")
M_ARENA_MAX = -8


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if CONTAINER_QUOTA.exists():
        quota, period = CONTAINER_QUOTA.read_text().split()
        if quota != "max":
            cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def lower_thread_priority(niceness: int) -> None:
    """Let other threads go first. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        os.nice(niceness)


def use_one_heap() -> None:
    """glibc gives threads heaps of their own, and never returns the free end of those. Call it before any starts."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """glibc keeps what large buffers have freed, and over months that looks like a leak."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
