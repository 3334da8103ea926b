from concurrent.futures import ThreadPoolExecutor

import pytest
from support import eventually, yield_the_cores

from streamseek import Engine

QUERIES = ("wild animal", "man with a bow tie")


def cache_vocabulary(method):
    with Engine(**method) as engine:
        engine.search(QUERIES[0])


@pytest.mark.parametrize(
    "method",
    [
        {"memory": "future", "query_form": "ambiguation"},
        {"memory": "welling"},
        {"space": "concepts", "memory": "future", "query_form": "ambiguation"},
        {"space": "concept-scores", "memory": "window-max"},
    ],
    ids=lambda method: " ".join(method.values()),
)
def test_the_papers_methods_work_live(method, calm_clips):
    with ThreadPoolExecutor(1, initializer=yield_the_cores) as spare_time:
        spare_time.submit(cache_vocabulary, method).result()
    with Engine(**method) as engine:
        for name in ("rabbit", "car"):
            engine.add_stream(name, calm_clips[name])
        engine.wait_for_streams()
        # One first frame is too little for the weaker spaces, so the memory gets some looks.
        eventually(lambda: [[r.stream for r in engine.search(q, limit=1)] for q in QUERIES] == [["rabbit"], ["car"]])
