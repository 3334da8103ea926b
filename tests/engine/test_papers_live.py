import pytest
from support import CLIPS, eventually

from streamseek import Engine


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
def test_the_papers_methods_work_live(method):
    with Engine(**method) as engine:
        for name in ("rabbit", "car"):
            engine.add_stream(name, CLIPS[name])
        engine.wait_for_streams()
        # One first frame is too little for the weaker spaces, so the memory gets some looks.
        queries = ("wild animal", "man with a bow tie")
        eventually(lambda: [[r.stream for r in engine.search(q, limit=1)] for q in queries] == [["rabbit"], ["car"]])
