"""What is stored stays stored."""

import contextlib
import itertools
import random
import sqlite3
import stat
import subprocess
import sys
import threading
import time

import httpx
import pytest
from support import CLIPS, QUERIES, eventually, first_picture, showing
from support.peers import WebServer, inbox
from support.server import Server, refusal

from streamseek import Engine, InvalidInput, Unavailable
from streamseek.history.moments import Draft, MomentStore
from streamseek.store.database import Database
from streamseek.store.files import FILE_NAME, FORMAT_VERSION
from streamseek.store.media import MediaStore
from streamseek.store.records import Records
from streamseek.store.retention import Retention

CAR = first_picture("car")
DEAD = "rtsp://127.0.0.1:1/a"


def test_a_newer_format_is_refused_untouched(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as newer:
        newer.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(InvalidInput, match="newer version"):
        Database(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_fifty_kills_during_writes_lose_nothing_acknowledged(tmp_path):
    script = (
        "import itertools, pathlib, sys\n"
        "from streamseek.store.database import Database\n"
        "from streamseek.store.records import Records\n"
        "records = Records(Database(pathlib.Path(sys.argv[1])), 'stream')\n"
        "for n in itertools.count(len(records.added)):\n"
        "    records.save(str(n), {'padding': 'x' * 3000}); print(n, flush=True)"
    )
    chance = random.Random(0)
    for _ in range(50):
        with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE) as writer:
            said = writer.stdout.readline()
            time.sleep(chance.random() / 100)
            writer.kill()
            acknowledged = {line.decode() for line in (said + writer.stdout.read()).split()}
        with contextlib.closing(Database(tmp_path)) as database:
            assert acknowledged and acknowledged <= Records(database, "stream").added.keys()
    assert not list(tmp_path.glob("*damaged*"))


def test_a_killed_server_keeps_what_it_acknowledged_and_holds_its_folder_alone(space, processes, tmp_path):
    server = Server(processes, tmp_path, f"given={CLIPS['car']}")
    acknowledged = []
    assert "Another streamseek is using" in refusal("serve", "--port", 0, "--data-dir", server.data_dir)
    server.http.patch("/api/streams/given", json={"tags": ["edited"]}).raise_for_status()
    threading.Timer(1, server.process.kill).start()
    with contextlib.suppress(httpx.TransportError):
        for n in itertools.islice(itertools.count(), 900):
            acknowledged.append(server.post("watches", name=str(n), kind="black")["name"])
    server.process.wait()
    server = Server(processes, tmp_path, f"given={CLIPS['car']}")
    assert acknowledged and set(acknowledged) <= {watch["name"] for watch in server.get("watches")["watches"]}
    assert [stream["tags"] for stream in server.get("streams")["streams"]] == [["edited"]]
    for path in (server.data_dir, *server.data_dir.glob(f"{FILE_NAME}*")):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077


def test_an_edit_stores_no_address_from_the_configuration(space, tmp_path):
    configured = "json://127.0.0.1:1/SECRET"
    added = "json://127.0.0.1:1/added"

    def started(**receivers):
        return Engine(data_dir=tmp_path, watches=[{"name": "dark", "kind": "black", **receivers}])

    with started(notify=[configured]) as engine:
        engine.edit_watch("dark", notify=[*engine.watches()[0].notify, added])
    assert not any(b"SECRET" in path.read_bytes() for path in tmp_path.glob(f"{FILE_NAME}*"))
    for receivers, expected in [({"notify": [configured]}, (configured, added)), ({}, (added,))]:
        with started(**receivers) as engine:
            assert engine._alerting.watches.named("dark").notify == expected


def test_a_full_disk_refuses_edits_and_keeps_searching_and_alerting(space, tmp_path, caplog):
    hooks = []
    with Engine(data_dir=tmp_path) as engine, WebServer(inbox(hooks)) as web:
        engine.add_watch("visit", QUERIES["car"], webhook=web.url)
        with engine._database.writing() as writer:
            writer.execute("PRAGMA max_page_count = 1")  # SQLite now fails as it does on a full disk
        with pytest.raises(Unavailable, match="disk is full"):
            engine.add_stream("long", DEAD + "a" * 7000)
        assert engine.streams() == []
        with showing(engine, door=CAR):
            assert engine.search("a person")[0].match
            eventually(lambda: hooks and engine.status().problems)
            with engine._database.writing(despite_problem=True) as writer:
                writer.execute("PRAGMA max_page_count = 1000000")
            assert eventually(engine.alerts)[0].id == hooks[0]["id"]
            eventually(lambda: not engine.status().problems)
            assert engine.history("a person")[0].match and eventually(lambda: engine.alerts()[0].has_picture)
    assert caplog.text.count("The store cannot be used") == 1


@pytest.mark.parametrize("damage", ["middle", "end", "header"])
def test_a_damaged_store_is_kept_and_what_can_be_read_is_saved(tmp_path, damage):
    with contextlib.closing(Database(tmp_path)) as database:
        Records(database, "stream").save("door", {"url": DEAD})
        MomentStore(database, "space").save([Draft("door", "", n, n, bytes(768)) for n in range(1000)])
    content = bytearray((tmp_path / FILE_NAME).read_bytes())
    start = {"middle": len(content) // 8192 * 4096, "end": len(content) - 20480, "header": 0}[damage]
    content[start : None if damage == "end" else start + 8192] = b"" if damage == "end" else b"\xff" * 8192
    (tmp_path / FILE_NAME).write_bytes(content)
    with contextlib.closing(Database(tmp_path)) as database:
        streams = Records(database, "stream").added
        moments = MomentStore(database, "space").after(0, 1000)
    assert [path.read_bytes() for path in tmp_path.glob("*.damaged-*[0-9]")] == [content]
    assert (streams, len(moments) > 950) == (({}, False) if damage == "header" else ({"door": {"url": DEAD}}, True))


def test_a_changed_model_keeps_the_other_models_history(space, tmp_path):
    with Engine(data_dir=tmp_path) as engine, showing(engine, door=CAR):
        engine.add_watch("alike", like="door")
    with Engine(data_dir=tmp_path, space="concepts") as engine:
        assert engine.history("a person") == []
        with showing(engine, other=CAR):
            eventually(lambda: engine.alerts(stream="other"))
    with Engine(data_dir=tmp_path) as engine:
        assert [segment.stream for segment in engine.history("a person")] == ["door"]


def test_alerts_are_stored_on_a_disk_that_is_really_full(space, small_disk, processes, tmp_path):
    def fill():
        with contextlib.suppress(OSError), (small_disk / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))

    (tmp_path / "data").symlink_to(small_disk)
    (tmp_path / "a.toml").write_text(
        "".join(f"[[watches]]\nname = '{n}'\nkind = 'offline'\nmin_seconds = {2 + n / 20}\n" for n in range(80))
    )
    server = Server(processes, tmp_path, "--config", tmp_path / "a.toml")
    server.post("streams", name="gone", url=DEAD)
    fill()
    eventually(lambda: server.http.get("/healthz").status_code == 503)
    statuses = set()

    def has_all_alerts():
        fill()
        statuses.add(server.http.get("/healthz").status_code)
        return len(server.get("alerts")["alerts"]) >= 80

    eventually(has_all_alerts, 60)
    server.process.terminate()
    assert server.process.wait(30) == 0 and statuses == {503} and server.log.count("The store") == 1
    fill()
    with Engine(data_dir=small_disk) as engine:
        assert len(engine.alerts()) == 80 and engine.status().problems
        (small_disk / "filler").unlink()
        eventually(lambda: not engine.status().problems)


def test_a_store_that_has_filled_its_disk_makes_room_under_a_lower_cap(small_disk):
    with contextlib.closing(Database(small_disk)) as database:
        with contextlib.suppress(Unavailable):
            while True:
                MomentStore(database, "space").save([Draft("a", "", 0, 0, bytes(768), bytes(8000)) for _ in range(20)])
        retention = Retention(database, MediaStore(database), {"moments": 7, "alerts": 30}, 9e6)
        eventually(lambda: retention.enforce(0, 0))
        database.check_room()
        assert database.problem is None and database.path.stat().st_size < 4e6
