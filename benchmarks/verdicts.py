"""What five verdicts a watch do to its later alerts, when the truth gives them. Replayed, not live.

python benchmarks/verdicts.py cameras FOLDER    videos and truth.csv: video,phrase,holds,start,end
python benchmarks/verdicts.py stills FOLDER     pictures.zip and truth.json, as for `quality.py reliability`

Each phrase is a watch, and its first five alerts are judged. On cameras there are two kinds of later: the second half
of each video, after verdicts on its first, and the whole video again, looked at in other frames. The pictures come in
a random order, each as a stream of its own, so no mistake ever comes twice.
"""

import csv
import json
import sys
import zipfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import report
from support.cameras import looks_at

from streamseek.alerts.judged_examples import example_in
from streamseek.alerts.triggers import Triggers, rules_of, threshold_odds
from streamseek.alerts.verdicts import JudgedPicture
from streamseek.config.settings import Method
from streamseek.config.specs import WatchRule
from streamseek.ingest.pictures import jpeg
from streamseek.models.descriptions import evidence_of
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import MATCH, Probes
from streamseek.search.queries.query import Query
from streamseek.search.queries.scenes import Kind, Scenes, box_in
from streamseek.search.queries.teaching import Example, most_telling, taught

PIPELINE = Pipeline(Method())
SPACE = PIPELINE.space
ENCODER = SPACE.image_encoder()
VERDICTS = 5
SENSITIVITIES = (0.5, 0.7, 0.85)  # the default makes too few mistakes to count on
LOOK_SECONDS = 0.7
ORDERS = 4  # of the pictures


class Run(NamedTuple):
    """Some looks at one camera."""

    looks: list
    scenes: Scenes

    def half(self, which):
        own = slice(None, len(self.looks) // 2) if which == 0 else slice(len(self.looks) // 2, None)
        return Run(self.looks[own], self.scenes[own])


def encoded(picture, box):
    def encode(pixels, boxes):
        return ENCODER.encode_parts([pixels], [boxes])[0] if boxes else ENCODER.encode([pixels])

    return example_in(JudgedPicture(picture, box), SPACE, encode, False)


def run_of(video, start):
    looks = list(looks_at(video, SPACE, LOOK_SECONDS, (start, np.inf), careful_every=2))
    vectors = np.stack([look.vector for look in looks])
    return Run(looks, Scenes.of(vectors, evidence_of(vectors, SPACE.profile), [look.parts for look in looks]))


def alerts_in(run, probe, sensitivity, rows):
    """For each that the truth speaks of: when it started, whether it is true, and its best look and part."""
    probes = Probes([probe])
    scores, slots = probes.matches(run.scenes)
    scenery = probes.is_scenery(run.scenes.kinds, slots)
    rules = rules_of([WatchRule(sensitivity=sensitivity)], [probe])
    triggers = Triggers()
    triggers.rearrange([None])
    spans = []
    is_open = False
    for at, look in enumerate(run.looks):
        one = scores[at][None], np.full((1, 1), look.seconds), np.full((1, 1), at), np.ones(1, bool), look.seconds
        started, ended = triggers.step(rules, *one, scenery=scenery[at][None])
        spans += [[]] if started.any() else []
        if is_open := (is_open or started.any()) and not ended.any():
            spans[-1].append(at)
    found = []
    for span in spans:
        times = np.array([run.looks[at].seconds for at in span])
        is_true = any(holds and ((start <= times) & (times <= end)).any() for holds, start, end in rows)
        if is_true or any(not holds and start <= times[0] <= end for holds, start, end in rows):
            best = max(span, key=lambda at: scores[at, 0])
            found.append((times[0], is_true, best, int(slots[best, 0])))
    return found


def cameras(folder):
    truth = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader((folder / "truth.csv").read_text().splitlines()):
        stretch = row["holds"] == "yes", float(row["start"] or 0), float(row["end"] or np.inf)
        truth[row["phrase"]][row["video"]].append(stretch)
    videos = sorted({video for own in truth.values() for video in own})
    with ThreadPoolExecutor(ENCODER.threads) as pool:
        first, again = (
            dict(zip(videos, pool.map(run_of, [folder / video for video in videos], [start] * len(videos))))
            for start in (0, LOOK_SECONDS / 2)
        )
    halves = [{video: run.half(which) for video, run in first.items()} for which in (0, 1)]
    pictures = {}

    def example_of(run, at, slot, probe):
        box = box_in(run.scenes.boxes[at], slot)
        if (key := (id(run.looks[at]), box)) not in pictures:
            pictures[key] = encoded(jpeg(run.looks[at].picture), box)
        seen = Example(run.scenes.vectors[at, [slot]], run.scenes.kinds[at, [slot]])
        return most_telling(Example.joined([seen, pictures[key]]), probe, SPACE.profile)

    for later, (before, after) in {"second half": halves, "other frames": (first, again)}.items():
        for sensitivity in SENSITIVITIES:
            counts = Counter()
            for phrase, rows in truth.items():
                probe = PIPELINE.compiler.compile(Query(phrase))
                raised = [
                    (*each, video)
                    for video in rows
                    for each in alerts_in(before[video], probe, sensitivity, rows[video])
                ]
                judged = [
                    (example_of(before[video], at, slot, probe), is_true)
                    for _, is_true, at, slot, video in sorted(raised)[:VERDICTS]
                ]
                learnt = taught(probe, judged, threshold_odds(sensitivity), PIPELINE.calibration)
                for video in rows:
                    plain, now = (
                        Counter(each[1] for each in alerts_in(after[video], own, sensitivity, rows[video]))
                        for own in (probe, learnt)
                    )
                    counts.update(false=plain[False], removed=plain[False] - now[False])
                    counts.update(true=plain[True], lost=max(plain[True] - now[True], 0))
            report(later=later, sensitivity=sensitivity, **with_shares(counts))


def stills(folder):
    truth = json.loads((folder / "truth.json").read_text())
    with zipfile.ZipFile(folder / "pictures.zip") as archive, ThreadPoolExecutor(ENCODER.threads) as pool:
        examples = list(pool.map(encoded, map(archive.read, truth["pictures"]), [None] * len(truth["pictures"])))
    is_seen = np.isin(examples[0].kinds, (Kind.VIEW, Kind.REGION))  # by a first look
    vectors = np.stack([example.vectors[is_seen] for example in examples])
    evidence = evidence_of(vectors.reshape(-1, vectors.shape[2]), SPACE.profile).reshape(vectors.shape[:2])
    kinds = np.tile(examples[0].kinds[is_seen], (len(vectors), 1))
    scenes = Scenes(vectors, evidence, kinds, np.zeros((*kinds.shape, 4)))
    random = np.random.default_rng(0)
    counts = defaultdict(Counter)
    for text, query in truth["queries"].items():
        probe = PIPELINE.compiler.compile(Query(text))
        letters = np.array(list(query["truth"]))
        raised = np.flatnonzero((Probes([probe]).scores(scenes)[:, 0] >= MATCH) & (letters != "?"))
        for _ in range(ORDERS * (len(raised) > VERDICTS)):
            earlier, later = np.split(random.permutation(raised), [VERDICTS])
            judged = [(most_telling(examples[at], probe, SPACE.profile), letters[at] == "y") for at in earlier]
            is_gone = Probes([taught(probe, judged, 0, PIPELINE.calibration)]).scores(scenes[later])[:, 0] < MATCH
            is_true = letters[later] == "y"
            own = counts[query["kind"]]
            own.update(false=(~is_true).sum(), removed=is_gone[~is_true].sum())
            own.update(true=is_true.sum(), lost=is_gone[is_true].sum())
    for kind, own in counts.items():
        report(kind=kind, **with_shares(own))


def with_shares(counts):
    shares = {"removed_share": ("removed", "false"), "lost_share": ("lost", "true")}
    return dict(counts) | {
        name: round(counts[part] / max(counts[whole], 1), 3) for name, (part, whole) in shares.items()
    }


{"cameras": cameras, "stills": stills}[sys.argv[1]](Path(sys.argv[2]))
