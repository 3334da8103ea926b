"""How well the sizes of packets hint at cuts, under several ways of encoding. A thrifty stream relies on that.

python benchmarks/surges.py DATA FOLDER

It encodes the first six minutes of live_check.py's reel into FOLDER, once. A cut counts as hinted at if a surge comes
within four packets, or during its dissolve. Other surges are counted too, though some are cuts within a clip.
"""

import csv
import random
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
from common import report
from live_check import FPS, Reel

from streamseek.ingest.surges import SurgeDetector

SECONDS = 360
X264 = "-c:v libx264 -preset veryfast -sc_threshold 0"
PLAIN = f"{X264} -crf 25 -bf 0 -g 50"
ENCODINGS = {
    "constant bitrate": f"{X264} -b:v 800k -minrate 800k -maxrate 800k -bufsize 400k -nal-hrd cbr -bf 0 -g 50",
    "B-frames": f"{X264} -crf 25 -bf 3 -g 50",
    "keyframes every 10 s": f"{X264} -crf 25 -bf 0 -g 250",
    "H.265": "-c:v libx265 -preset ultrafast -crf 28 -x265-params keyint=50:scenecut=0:log-level=none",
}
DISSOLVES = 20


def encoded(path, *arguments):
    if not path.exists():
        subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments), path], check=True)
    return path


def with_dissolves(path, reel, cut_seconds):
    """Each takes a second. Also gives their starts."""
    edges = [0, *cut_seconds[: DISSOLVES + 1]]
    inputs = [word for at in range(DISSOLVES + 1) for word in ("-ss", edges[at], "-to", edges[at + 1], "-i", reel)]
    starts = np.array(edges[1:-1]) - np.arange(1, DISSOLVES + 1)
    chain = "[0]null" + "".join(f"[v];[v][{at}]xfade=duration=1:offset={start}" for at, start in enumerate(starts, 1))
    return encoded(path, *inputs, "-filter_complex", chain, *PLAIN.split()), starts


def measure(name, path, cut_seconds, within=4):
    with av.open(path) as video:
        packets = [
            (each.size, each.is_keyframe, float(each.pts * each.time_base)) for each in video.demux() if each.size
        ]
    detector = SurgeDetector()
    surges = np.flatnonzero([not is_keyframe and detector.excess(size) > 1 for size, is_keyframe, _ in packets])
    _, keyframes, seconds = map(np.array, zip(*packets))
    seconds -= seconds.min() - 0.5 / FPS
    cuts = np.array([np.argmax(seconds >= each) for each in cut_seconds if each < seconds.max() - 1])
    after = surges[:, None] - cuts
    others = surges[~((after >= 0) & (after < within + 4)).any(axis=1)]
    is_hinted = ((after >= 0) & (after < within)).any(axis=0)[~keyframes[cuts]]
    report(
        encoding=name,
        cuts=len(is_hinted),
        hinted=round(is_hinted.mean(), 2),
        other_surges_a_minute=round((np.diff(others) > 6).sum() / seconds.max() * 60, 1),
    )


data, folder = map(Path, sys.argv[1:])
reel = Reel(data, "640x360").path
clips = list(csv.DictReader((data / "clips.csv").read_text().splitlines()))
lengths = [float(clips[at]["seconds"]) for at in random.Random(0).sample(range(len(clips)), len(clips))]
cut_seconds = np.round(np.cumsum(lengths) * FPS) / FPS
measure("constant quality", reel, cut_seconds)
for name, options in ENCODINGS.items():
    measure(name, encoded(folder / f"{name}.ts", "-t", SECONDS, "-i", reel, *options.split()), cut_seconds)
measure("dissolves", *with_dissolves(folder / "dissolves.ts", reel, cut_seconds), within=FPS)
