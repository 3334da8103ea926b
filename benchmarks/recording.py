"""What recording costs, and how soon the past plays.

python benchmarks/recording.py [STREAMS]

The streams are a still picture with a camera's noise, at 640x360, 25 frames and 1 Mbit a second, with AAC sound. So the
model has little to do, and the difference is recording's. The hour to play is one real segment, copied.
"""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
from common import milliseconds, report, scratch
from live_check import usage
from support import CLIPS, eventually, ffmpeg
from support.server import Server

from streamseek.history.recordings import FOLDER
from streamseek.recording.segment_files import SEGMENT_SECONDS, segment_name

SETTLING_SECONDS = 8
MEASURED_SECONDS = 15
ROUNDS = 4
count = int(sys.argv[1]) if len(sys.argv) > 1 else 32


def cores_with(server, record):
    for number in range(count):
        server.http.patch(f"/api/streams/{number}", json={"record": record}).raise_for_status()
    time.sleep(SETTLING_SECONDS)
    before = usage(server.process.pid)[0]
    time.sleep(MEASURED_SECONDS)
    return (usage(server.process.pid)[0] - before) / MEASURED_SECONDS


def fill_an_hour(server, until):
    root = server.data_dir / FOLDER
    size = SEGMENT_SECONDS * 125_000
    whole = eventually(lambda: [path for path in root.rglob("*.mp4") if path.stat().st_size > size], 90)[0]
    for start in np.arange(until - 3700, until, SEGMENT_SECONDS):
        (path := root / segment_name(whole.parents[1].name, start)).parent.mkdir(exist_ok=True)
        shutil.copy(whole, path)
        os.utime(path, (start + SEGMENT_SECONDS,) * 2)


def first_picture(url):
    subprocess.run(["ffmpeg", "-v", "error", "-i", url, "-frames:v", "1", "-f", "null", "-"], check=True)


with scratch() as (processes, folder):
    clip = folder / "still.mp4"
    picture = "scale=640:360,trim=end_frame=1,loop=-1:1,setpts=N/25/TB,noise=c0s=4:c0f=t"
    rate = "-b:v 1M -minrate 1M -maxrate 1M -bufsize 1M -x264-params nal-hrd=cbr -g 50 -preset ultrafast".split()
    ffmpeg(
        "-i",
        CLIPS["rabbit"],
        "-f",
        "lavfi",
        "-i",
        "sine=r=48000",
        "-map",
        "0:v",
        "-map",
        1,
        "-vf",
        picture,
        "-t",
        120,
        *rate,
        clip,
    )
    server = Server(processes, folder, "--media-dir", folder, start_new_session=True)
    server.post("streams", name="past", url=str(clip), record=True)
    fill_an_hour(server, time.time() - 60)
    for name, span in {"a minute": "since={}&until=59m", "an hour": "since={}"}.items():
        # Each asks for another stretch, so that none is remembered.
        urls = [f"{server.url}/api/recording?stream=past&{span.format(3600 + turn)}" for turn in range(10)]
        report(stretch=name, first_picture_ms=milliseconds(first_picture, *urls))
    started = time.perf_counter()
    server.run("export", "past", "--since", "1h", "--out", folder / "hour.mp4").check_returncode()
    report(
        export_seconds=round(time.perf_counter() - started, 1), megabytes=(folder / "hour.mp4").stat().st_size // 10**6
    )

    server.http.delete("/api/streams/past")
    for number in range(count):
        server.post("streams", name=str(number), url=str(clip))
    cores = np.array([[cores_with(server, record) for record in (False, True)] for _ in range(ROUNDS)])
    report(streams=count, cores_without_and_with=cores.round(3).tolist(), added=round(np.diff(cores).mean(), 3))
