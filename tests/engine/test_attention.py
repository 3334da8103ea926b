from support import eventually

from streamseek import Engine
from streamseek.search import attention
from streamseek.worker.local import LocalWorker


def test_the_worker_hears_which_streams_no_search_or_watch_covers(space, monkeypatch):
    told = []
    monkeypatch.setattr(LocalWorker, "put_last", lambda _, views: told.append(len(views)))
    with Engine(worker=LocalWorker) as engine:
        for name in ("gate", "hall", "yard"):
            engine.add_stream(name)
        engine.add_watch("cars", "a car", streams=["gate"])
        eventually(lambda: told[-1:] == [2])
        engine.search("a car", streams=["hall"])
        eventually(lambda: told[-1] == 1)
        engine.search("a car")
        eventually(lambda: told[-1] == 0)
        monkeypatch.setattr(attention, "OPEN_SECONDS", 0)
        eventually(lambda: told[-1] == 2)
