"""`classify` against transformers at 2 frames a second, on files that are not in the cache.

python benchmarks/files.py DATA [CLIPS_FOR_THE_BASELINE]

DATA is as for curve.py. The baseline's accuracy comes from reference.npz. Its speed is measured on
an even sample of the clips, without its start-up; ours includes start-up. `scan` embeds the same way.
"""

import csv
import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import torch
from common import report, scratch
from reference_features import MODEL, pictures
from support.server import run
from transformers import AutoModel

from streamseek.common.cache import cache_folder

data = Path(sys.argv[1])
sampled = int(sys.argv[2]) if len(sys.argv) > 2 else 20
clips = list(csv.DictReader((data / "clips.csv").read_text().splitlines()))
reference = np.load(data / "reference.npz")
truth = np.array([clip["label"] for clip in clips])
labels = reference["labels"]
cosines = reference["frames"].astype("f") @ reference["text"].astype("f").T
theirs = labels[[cosines[reference["clip"] == at].max(axis=0).argmax() for at in range(len(clips))]]

model = AutoModel.from_pretrained(MODEL).eval()
sample = clips[:: max(len(clips) // sampled, 1)]
started = time.monotonic()
with torch.inference_mode():
    for clip in sample:
        for batch in pictures(data / clip["video"], float(clip["seconds"])).split(4):
            model.vision_model(batch)
their_speed = sum(float(clip["seconds"]) for clip in sample) / (time.monotonic() - started)

with scratch() as (_, folder):
    (folder / "models").symlink_to(cache_folder("models"))
    arguments = [*(data / clip["video"] for clip in clips), *(f"--label={label}" for label in labels), "--json"]
    started = time.monotonic()
    ours = json.loads(run("classify", *arguments, env=os.environ | {"STREAMSEEK_CACHE_DIR": str(folder)}).stdout)
    our_speed = sum(float(clip["seconds"]) for clip in clips) / (time.monotonic() - started)

report(
    times_real_time={"transformers": round(their_speed, 1), "streamseek": round(our_speed, 1)},
    ratio=round(our_speed / their_speed, 1),
    accuracy={
        "transformers": round((theirs == truth).mean(), 3),
        "streamseek": round(np.mean(truth == [r["label"] for r in ours]), 3),
    },
)
