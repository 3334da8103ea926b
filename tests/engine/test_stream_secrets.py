"""Headers stay with their origin, and lists on the web become streams."""

import pytest
from support import CLIPS, await_error, eventually
from support.peers import WebServer, reply

from streamseek import Engine

SECRETS = {"Authorization": "Bearer SECRET", "User-Agent": "Player"}


def recorder(seen):
    def respond(request):
        seen.append((request.headers["Authorization"], request.headers["User-Agent"]))
        reply(request, status=404)

    return respond


@pytest.mark.parametrize("configured", [False, True])
def test_a_stream_that_is_moved_leaves_its_secrets_behind(space, tmp_path, configured):
    own = []
    foreign = []
    with WebServer(recorder(own)) as home, WebServer(recorder(foreign)) as other:
        stream = {"name": "cam", "url": home.url, "headers": SECRETS, "view_url": f"{other.url}/large"}
        settings = {"data_dir": tmp_path, "streams": [stream] * configured}
        with Engine(**settings) as engine:
            if not configured:
                engine.add_stream(**stream)
            eventually(lambda: own and engine.video("cam", "viewer") in (b"", None) and foreign)
            foreign.clear()
            engine.edit_stream("cam", url=other.url, view_url="")
            eventually(lambda: foreign)
        with Engine(**settings) as engine:
            await_error(engine, "cam")
            assert set(own) == {("Bearer SECRET", "Player")} and set(foreign) == {(None, "Player")}
            engine.edit_stream("cam", headers={"Authorization": "Bearer NEW"})
            eventually(lambda: foreign[-1][0] == "Bearer NEW")


def lists(request):
    entries = {
        "/get.php": f'#EXTINF:-1 group-title="News",One\none.ts\n#EXTINF:-1,Local\n{CLIPS["car"].as_uri()}\n'
        "#EXTINF:-1,Again\n/get.php\n",
        "/long.m3u": "one.ts\n" * 1001,
    }
    found = request.path in entries
    reply(request, f"#EXTM3U\n{entries[request.path]}".encode() if found else b"", 200 if found else 404)


@pytest.mark.parametrize("configured", [False, True])
def test_a_list_at_an_address_becomes_its_channels(space, tmp_path, caplog, configured):
    def channels():
        found = engine.streams()
        return [(s.name, s.url, s.tags) for s in found] if len(found) == 2 and all(s.error for s in found) else None

    with WebServer(lists) as web:
        listed = {"name": "tv", "url": f"{web.url}/get.php".replace("//", "//bob:SECRET@"), "tags": ["tv"]}
        home = web.url.replace("//", "//***@")  # the channels have the list's login
        settings = {"data_dir": tmp_path, "streams": [listed] * configured}
        expected = [("One", f"{home}/one.ts", ("news", "tv")), ("Again", f"{home}/get.php", ("tv",))]
        with Engine(**settings) as engine:
            if not configured:
                engine.add_stream(**listed)
            assert eventually(channels) == expected
            eventually(lambda: "itself in a list" in engine.streams()[1].error)
            assert "line 5 is left out: A list from the web can name only network addresses" in caplog.text
        with Engine(**settings) as engine:
            assert eventually(channels) == expected
            engine.add_stream("long", f"{web.url}/long.m3u")
            eventually(lambda: "at most 1,000 streams" in await_error(engine, "long"))
