"""Real peers on loopback, and small helpers, for the tests."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from streamseek.ingest.files import read_frames
from streamseek.ingest.samples import sample_clips

ROOT = Path(__file__).resolve().parents[2]
FOOTAGE = ROOT.parent / "shared" / "data"
CLIPS = sample_clips()
# Each wins at every moment of its clip, and the car's is sure even at a glance, so it fires a watch under any load.
# "A person" does neither: cyclists pass through the street, and in the car it wavers around what confirms an alert.
QUERIES = {"rabbit": "a cartoon rabbit", "street": "a bicycle in a city street", "car": "a man with a bow tie in a car"}

os.environ["PATH"] += os.pathsep.join(["", "/usr/sbin", str(ROOT / ".tools/bin"), str(ROOT / ".tools/sbin")])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=30, pause_seconds=0.05):
    """The first truthy result of `check`. The limit only ends a failing test; nothing is timed."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause_seconds)
    return result


def yield_the_cores():
    """This thread, and all that it starts, runs only when nothing else wants to. Live video would time out there."""
    if sys.platform == "linux":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    else:
        os.nice(19)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True)


def still(seconds, fps=5):
    """FFmpeg's filters that hold the first frame."""
    return f"trim=end_frame=1,tpad=stop_mode=clone:stop_duration={seconds},fps={fps}"


def stream(engine, name):
    return next(info for info in engine.streams() if info.name == name)


def await_state(engine, name, state):
    return eventually(lambda: (info := stream(engine, name)).state == state and info)


def await_error(engine, name):
    return eventually(lambda: stream(engine, name).error)


def first_picture(name):
    return next(read_frames(CLIPS[name]))[1].to_ndarray(format="rgb24")


@contextlib.contextmanager
def showing(engine, **pictures):
    """Pushed streams that keep showing a picture each. Change the yielded dict to change what they show."""
    stopped = threading.Event()
    names = {info.name for info in engine.streams()}

    def push():
        while not stopped.wait(0.1):
            for name, picture in list(pictures.items()):
                engine.push(name, picture)

    for name in pictures.keys() - names:
        engine.add_stream(name)
    pusher = threading.Thread(target=push, daemon=True)
    pusher.start()
    try:
        engine.wait_for_streams()
        yield pictures
    finally:
        stopped.set()
        pusher.join()
