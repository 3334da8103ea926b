"""Judging and clearing alerts, through the command line and so through HTTP."""

import csv
import json

import pytest
from support import CLIPS, eventually, ffmpeg, still
from support.peers import WebServer, inbox
from support.server import Server


@pytest.fixture
def server(space, processes, tmp_path):
    """Its stream is one still picture. A verdict on one look of a moving clip need not cover all the others."""
    ffmpeg("-i", CLIPS["car"], "-vf", still(4), "-an", "-g", 5, tmp_path / "car.mp4")
    started = Server(processes, tmp_path, f"car={tmp_path / 'car.mp4'}")
    started.await_live("car")
    return started


def test_an_alert_from_its_message_to_its_deletion(server):
    def run(*arguments):
        done = server.run(*arguments)
        assert done.returncode == 0, done
        return done.stdout

    notes = []
    with WebServer(inbox(notes)) as service, server.http.stream("GET", "/api/alerts/events?stream=car") as events:
        notify = service.url.replace("http", "json")
        server.post("watches", name="=a/b", query="a horse or a bow tie", streams="car", notify=notify)
        lines = events.iter_lines()
        number, heard = (next(line for line in lines if line.startswith(start)) for start in ("id:", "data:"))
        heard = json.loads(heard[5:])
        message = eventually(lambda: notes)[0]["message"]
        assert 'car shows "a bow tie"' in message and heard["picture_url"] in message and heard["clip_url"] in message
        assert "yes" in run("watch", "test", "=a/b")
    from_webmail = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert server.http.get(heard["picture_url"], headers=from_webmail).content[:2] == b"\xff\xd8"
    assert server.http.get(heard["picture_url"], headers=from_webmail | {"Sec-Fetch-Dest": "image"}).status_code == 403

    id = heard["id"]
    assert server.http.post(f"/api/alerts/{id}/verdict", json={"right": "no"}).status_code == 422
    assert "wrong" in run("alerts", "wrong", id)
    with server.http.stream("GET", "/api/alerts/events", headers={"Last-Event-ID": number[4:]}) as events:
        assert json.loads(next(line for line in events.iter_lines() if line.startswith("data:"))[5:])["event"] == "end"
    assert "Without its verdicts, 1 time." in run("watch", "preview", "=a/b")
    run("watch", "rename", "=a/b", "+c")
    (row,) = csv.DictReader(run("alerts", "--csv", "--verdict", "wrong").splitlines())
    assert (row["id"], row["watch"], row["matched"]) == (id, "'+c", "a bow tie")

    run("watch", "pause", "+c")
    run("alerts", "undo", id)
    assert server.get("verdicts")["verdicts"] == [] and server.get(f"alerts/{id}")["verdict"] is None
    assert "Put the options after" in server.run("alerts", "--watch", "other", "delete", "--since", "1h").stderr
    assert "1 alert." in run("alerts", "dismiss", "--watch", "+c") and server.get("alerts")["alerts"] == []
    assert "1 alert." in run("alerts", "delete", id) and server.http.get(f"/api/alerts/{id}").status_code == 404
    assert "moment" in run("search", "--since", "1h", "--stream", "car")
