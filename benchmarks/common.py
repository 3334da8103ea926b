"""What the benchmarks share. They start real servers with the tests' helpers."""

import contextlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

import numpy as np
from support.peers import Processes
from support.server import Server


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, Processes() as processes:
        yield processes, Path(folder)


@contextlib.contextmanager
def serving(*arguments):
    """A server in a process session of its own, so that `live_check.usage` can add up its processes."""
    with scratch() as (processes, folder):
        yield Server(processes, folder, *arguments, start_new_session=True)


def milliseconds(job, *arguments):
    """The median and the 95th percentile of `job(argument)`."""
    times = []
    for argument in arguments:
        started = time.perf_counter()
        job(argument)
        times.append(1000 * (time.perf_counter() - started))
    return [round(float(value), 1) for value in np.percentile(times, [50, 95])]


def report(**figures):
    print(json.dumps(figures, default=float), flush=True)
