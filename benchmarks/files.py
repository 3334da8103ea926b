"""`classify` and `scan`, on files that are not in the cache. Our times include start-up.

python benchmarks/files.py classify DATA [CLIPS_FOR_THE_BASELINE]
python benchmarks/files.py quiet FOOTAGE [CAMERA...]

`classify` is compared with transformers at 2 frames a second, and DATA is as for curve.py. The baseline's accuracy
comes from reference.npz. Its speed is measured on an even sample of the clips, without its start-up.

`quiet` scans an hour from each camera of quiet_hour.py. FOOTAGE holds the folders that are named there.
"""

import csv
import json
import os
import sys
import time
from pathlib import Path

import numpy as np
from common import report, scratch
from quiet_hour import CAMERAS, build
from support.server import run

from streamseek.common.cache import cache_folder
from streamseek.ingest.files import duration_seconds


def cold(*arguments):
    """A command's result, and its seconds."""
    with scratch() as (_, folder):
        (folder / "models").symlink_to(cache_folder("models"))
        started = time.monotonic()
        done = run(*arguments, "--json", env=os.environ | {"STREAMSEEK_CACHE_DIR": str(folder)})
        return json.loads(done.stdout), time.monotonic() - started


def quiet(data, *names):
    for name in names or CAMERAS:
        with scratch() as (_, folder):
            video = folder / "hour.mp4"
            happenings = build(CAMERAS[name], data, video)
            segments, seconds = cold("scan", video, "--query", CAMERAS[name].query)
            matches = [(each["start"], each["end"]) for each in segments if each["match"]]
            overlaps = np.array([[a < end and start < b for a, b in matches] for start, end in happenings], bool)
            report(
                camera=name,
                times_real_time=round(duration_seconds(video) / seconds),
                happenings=len(happenings),
                found=int(overlaps.any(axis=1).sum()),
                false_matches=int((~overlaps.any(axis=0)).sum()),
            )


def classify(data, sampled=20):
    import torch
    from reference_features import MODEL, pictures
    from transformers import AutoModel

    clips = list(csv.DictReader((data / "clips.csv").read_text().splitlines()))
    reference = np.load(data / "reference.npz")
    truth = np.array([clip["label"] for clip in clips])
    labels = reference["labels"]
    cosines = reference["frames"].astype("f") @ reference["text"].astype("f").T
    theirs = labels[[cosines[reference["clip"] == at].max(axis=0).argmax() for at in range(len(clips))]]

    model = AutoModel.from_pretrained(MODEL).eval()
    sample = clips[:: max(len(clips) // int(sampled), 1)]
    started = time.monotonic()
    with torch.inference_mode():
        for clip in sample:
            for batch in pictures(data / clip["video"], float(clip["seconds"])).split(4):
                model.vision_model(batch)
    their_speed = sum(float(clip["seconds"]) for clip in sample) / (time.monotonic() - started)

    ours, seconds = cold("classify", *(data / clip["video"] for clip in clips), *(f"--label={each}" for each in labels))
    our_speed = sum(float(clip["seconds"]) for clip in clips) / seconds

    report(
        times_real_time={"transformers": round(their_speed, 1), "streamseek": round(our_speed, 1)},
        ratio=round(our_speed / their_speed, 1),
        accuracy={
            "transformers": round((theirs == truth).mean(), 3),
            "streamseek": round(np.mean(truth == [r["label"] for r in ours]), 3),
        },
    )


{"classify": classify, "quiet": quiet}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
