"""What the fast paths cost in quality, and how often watches are wrong. Replayed, not live.

python benchmarks/quality.py captions FOLDER       FOLDER holds clips and captions.json
python benchmarks/quality.py alerts DATA ABSENT    false alerts on DATA's clips, joined into one stream
python benchmarks/quality.py everyday FOLDER       the MSR-VTT clips that everyday_labels.tsv names
"""

import json
import sys
from pathlib import Path

import numpy as np
from common import report

from streamseek.alerts.triggers import Triggers, rules_of
from streamseek.config.settings import Method
from streamseek.config.specs import WatchRule
from streamseek.files.tracks import Embedder
from streamseek.ingest.files import read_frames
from streamseek.ingest.pictures import model_picture
from streamseek.models.hub import HubSpace
from streamseek.research.datasets import read_dataset
from streamseek.research.evaluation.corpus import load_corpus
from streamseek.research.evaluation.protocols import joined
from streamseek.research.evaluation.replay import replay
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.probes import MATCH, NO_THING

PIPELINE = Pipeline(Method())
CAPTIONS_A_CLIP = 2
FRAME_SECONDS = 4


def scores_of(vectors, texts):
    return PIPELINE.compiler.compile_labels(texts).scores(PIPELINE.calibration.scenes(vectors))


def captions(folder):
    """One frame of each clip, so that the three paths see the very same pictures."""
    table = json.loads((folder / "captions.json").read_text())
    frames = [
        next(f for seconds, f in read_frames(folder / video) if seconds >= FRAME_SECONDS).to_image() for video in table
    ]
    texts = [text for own in table.values() for text in own[:CAPTIONS_A_CLIP]]
    truth = np.repeat(np.arange(len(table)), [len(own[:CAPTIONS_A_CLIP]) for own in table.values()])

    def mean_reciprocal_rank(scores):
        return float((1 / (scores >= scores[truth, np.arange(len(truth))]).sum(axis=0)).mean())

    space = PIPELINE.space
    plain = HubSpace(PIPELINE.space.id, "cpu")
    images = plain.image_encoder()
    words = plain.text_encoder()
    ours = space.image_encoder()
    cosines = (
        np.concatenate([images.encode([model_picture(f, 224)]) for f in frames])
        @ np.stack([*map(words.encode, texts)]).T
    )
    report(path="unmodified", mrr=round(baseline := mean_reciprocal_rank(cosines), 3))
    for path, side in {"careful": space.picture_side, "glance": space.profile.glance.side}.items():
        own = mean_reciprocal_rank(scores_of(ours.encode([model_picture(frame, side) for frame in frames]), texts))
        report(path=path, mrr=round(own, 3), ratio=round(own / baseline, 3))


def alerts(data, absent):
    corpus = load_corpus(read_dataset(data), PIPELINE.space)
    queries = absent.read_text().splitlines()
    scores = replay(corpus, joined(corpus, 1, 0), PIPELINE.index(), PIPELINE.compiler.compile_labels(queries)).scores
    triggers = Triggers()
    rules = rules_of([WatchRule()] * len(queries))
    raised = []
    triggers.rearrange([None] * len(queries))
    for step, own in enumerate(scores):
        started, _ = triggers.step(
            rules, own, np.full(own.shape, step / 2), np.full(own.shape, step), np.ones(len(queries), bool), step / 2
        )
        raised += [queries[column] for column in np.flatnonzero(started)]
    report(false_alerts=raised, watch_hours=round(len(queries) * len(scores) / 7200, 1))


def everyday(folder):
    lines = Path(__file__).with_name("everyday_labels.tsv").read_text().splitlines()
    (_, numbers, _), *rows = [line.split("\t") for line in lines if not line.startswith("#")]
    clips = numbers.split()
    embedder = Embedder(PIPELINE.space)
    vectors = np.stack([embedder.track(folder / f"video{number}.mp4")[2 * FRAME_SECONDS] for number in clips])
    queries = [row[0] for row in rows]
    truth, unclear = (np.column_stack([np.isin(clips, row[column].split()) for row in rows]) for column in (1, 2))
    claimed = (scores_of(vectors, queries) >= MATCH) & ~unclear
    known = np.array([probe.wanted[0].thing != NO_THING for probe in PIPELINE.compiler.compile_labels(queries).key])
    for name, kept in {"everyday things": known, "other queries": ~known}.items():
        right = (claimed & truth)[:, kept].sum()
        report(
            queries=name,
            precision=round(right / claimed[:, kept].sum(), 2),
            recall=round(right / truth[:, kept].sum(), 2),
        )


{"captions": captions, "alerts": alerts, "everyday": everyday}[sys.argv[1]](*map(Path, sys.argv[2:]))
