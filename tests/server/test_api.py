import io

import pytest
from PIL import Image
from support import CLIPS, QUERIES, eventually, free_port


def test_search(server):
    results = server.get("search", q=QUERIES["rabbit"], limit=2)["results"]
    assert len(results) == 2 and results[0]["stream"] == "rabbit"
    assert results[0]["score"] > results[1]["score"] and results[0]["age_seconds"] >= 0


def test_picture(server):
    reply = server.http.get("/api/picture", params={"stream": "rabbit", "size": 320})
    assert Image.open(io.BytesIO(reply.content)).size == (320, 180)


def test_a_stream_comes_and_goes_and_its_password_never_shows(server):
    port = free_port()
    added = server.post("streams", name="a/b <c>", url=f"rtsp://admin:SECRET@127.0.0.1:{port}/cam")
    assert (added["name"], added["url"]) == ("a/b <c>", f"rtsp://***@127.0.0.1:{port}/cam")
    eventually(lambda: server.states()["a/b <c>"] == "reconnecting")
    assert "SECRET" not in server.http.get("/api/streams").text + server.log
    assert server.http.delete("/api/streams/a%2Fb%20%3Cc%3E").status_code == 204
    assert set(server.states()) == set(CLIPS)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "search?q=+", None, 400, "query is empty"),
        ("GET", "search", None, 400, "query is empty"),
        ("GET", "search?q=a&tags=outside", None, 422, "tags: There is no such parameter"),
        ("GET", "history?q=a&since=5m&until=1h", None, 400, "lies after"),
        ("GET", "search?q=a&limit=0", None, 422, "limit"),
        ("POST", "streams", {"name": "car", "url": "rtsp://127.0.0.1:1/a"}, 409, "already a stream"),
        ("POST", "streams", {"name": "x", "url": "/no/such/file.mp4"}, 403, "file"),
        ("POST", "streams", {"url": "rtsp://a:SECRET@127.0.0.1:1/a"}, 422, "name"),
        ("POST", "streams", {"name": "x", "url": "gopher://a:SECRET@127.0.0.1:1/a"}, 400, "not supported"),
        ("DELETE", "streams/nobody", None, 404, "no stream named 'nobody'"),
    ],
)
def test_refusals_are_one_line(server, method, path, body, status, words):
    reply = server.http.request(method, f"/api/{path}", json=body)
    assert reply.status_code == status
    assert words in reply.json()["detail"] and "\n" not in reply.json()["detail"]
    assert "SECRET" not in reply.text and "Traceback" not in server.log
