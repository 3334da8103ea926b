"""Searching a long history, beside live search.

python benchmarks/history.py CLIPS MOMENTS

The moments are made by mixing the vectors of the videos below CLIPS with noise. Recall is the share
of the exact 20 best moments that the index's shortlist holds, on the first million.
"""

import contextlib
import sys
import threading
import time
from pathlib import Path

import numpy as np
from common import Server, milliseconds, report, scratch
from live_check import usage
from support import CLIPS

from streamseek.common.arrays import packed, unit
from streamseek.config.settings import Method
from streamseek.files.tracks import Embedder
from streamseek.history.index import Scope
from streamseek.history.moments import MomentStore
from streamseek.history.search import SHORTLIST, MomentSearch
from streamseek.ingest.files import videos_in
from streamseek.search.pipeline import Pipeline
from streamseek.store.database import Database

QUERIES = [
    "a person",
    "a dog",
    "cooking",
    "a car race",
    "a singer on stage",
    "a beach",
    "a cartoon",
    "a basketball game",
]
BATCH = 50_000
STREAMS = 100
CHECKED = 1_000_000

total = int(float(sys.argv[2]))
pipeline = Pipeline(Method())
random = np.random.default_rng(0)
real = np.concatenate(list(Embedder(pipeline.space).tracks(videos_in(Path(sys.argv[1]))))).astype(np.float32)
noise = random.normal(0, 0.006, (BATCH, real.shape[1])).astype(np.float32)
texts = np.stack([*map(pipeline.text_encoder.encode, QUERIES)])

with scratch() as (processes, folder):
    with contextlib.closing(Database(folder / "data")) as database:
        exact = []
        step = 5 * 86_400 / total
        first = time.time() - 5 * 86_400
        for start in range(0, total, BATCH):
            one, other = random.integers(len(real), size=(2, min(BATCH, total - start)))
            vectors = unit(real[one] + 0.3 * real[other] + noise[: len(one)])
            exact += [vectors @ texts.T] * (start < CHECKED)
            rows = (
                (pipeline.space.id, f"camera {n % STREAMS}", first + n * step, first + (n + STREAMS) * step, code.data)
                for n, code in enumerate(packed(vectors), start)
            )
            with database.writing() as writer:
                writer.executemany("INSERT INTO moments VALUES (NULL, ?, ?, '', ?, ?, ?, NULL)", rows)
        if total <= CHECKED:
            history = MomentSearch(MomentStore(database, pipeline.space.id), pipeline.calibration)
            best = np.argsort(-np.concatenate(exact), axis=0)[:20] + 1
            found = [{moment.id for moment in history.select([text], SHORTLIST, Scope())} for text in texts]
            report(recall=round(np.mean([id in own for own, ids in zip(found, best.T) for id in ids]), 3))
            del history
    (folder / "large.toml").write_text("max_gigabytes = 100")
    started = time.monotonic()
    server = Server(processes, folder, "--config", folder / "large.toml", *CLIPS.values(), start_new_session=True)
    server.http.timeout = 600
    server.get("history", q=QUERIES[0])
    indexed = time.monotonic() - started

    def live(_):
        server.get("search", q="a person")
        time.sleep(0.01)

    alone = milliseconds(live, *range(100))
    past = []
    searching = threading.Thread(
        target=lambda: past.extend(milliseconds(lambda q: server.get("history", q=q), *QUERIES * 3))
    )
    searching.start()
    beside = milliseconds(live, *range(200))
    searching.join()
    six = [f"camera {number}" for number in range(6)]
    report(
        moments=total,
        six_timelines_of_a_week_ms=milliseconds(
            lambda q: server.get("timelines", q=q, since="7d", stream=six), *QUERIES
        ),
        history_ms=past,
        live_ms_alone=[round(ms - 10, 1) for ms in alone],
        live_ms_meanwhile=[round(ms - 10, 1) for ms in beside],
        memory_mb=round(usage(server.process.pid)[1]),
        indexed_after_seconds=round(indexed),
        store_gb=round((server.data_dir / "streamseek.db").stat().st_size / 1e9, 1),
    )
