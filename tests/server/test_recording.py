"""Recording real cameras, and playing them through a real server."""

import contextlib
import shutil
import time

import pytest
from support import CLIPS, QUERIES, eventually
from support.peers import SMALL_H264, MediaServer
from support.recordings import H264, clock_video, codecs_in, complaints_about, record, seconds_shown
from support.server import Server

from streamseek.history.recordings import FOLDER


def stretches(server, stream):
    return server.get("recordings", stream=stream)["recordings"]


def has_seconds(server, stream, seconds):
    return any(each["end"] - each["start"] >= seconds for each in stretches(server, stream))


def test_a_camera_with_sound_is_recorded_exported_and_outlasts_a_kill(space, processes, tmp_path):
    cameras = MediaServer(processes, tmp_path)
    g711 = [*SMALL_H264[1:], "-c:a", "pcm_alaw", "-ar", 8000, "-ac", 1]
    processes.play(CLIPS["rabbit"], "-f", "rtsp", "-rtsp_transport", "tcp", cameras.rtsp("door"), encoding=g711)
    server = Server(processes, tmp_path)
    server.post("streams", name="door", url=cameras.rtsp("door"))
    server.await_live("door")
    assert "Turn on its `record`" in server.http.get("/api/recording?stream=door").json()["detail"]
    assert not (server.data_dir / FOLDER).exists()
    assert server.run("streams", "edit", "door", "--record").returncode == 0
    eventually(lambda: has_seconds(server, "door", 6), 60)
    server.process.kill()
    killed_at = time.time()
    server.process.wait()

    server = Server(processes, tmp_path)
    before = eventually(lambda: [each for each in stretches(server, "door") if each["start"] < killed_at])
    assert before[-1]["end"] > killed_at - 10
    out = tmp_path / "door.mp4"
    for options, codecs in [(["--original"], ["h264", "pcm_alaw"]), ([], ["h264", "aac"])]:
        done = server.run("export", "door", "--since", "5m", "--until", killed_at, "--out", out, *options)
        assert done.returncode == 0 and codecs_in(out) == codecs and not complaints_about(out), done
    refused = server.run("export", "door", "--until", "1h", "--out", out)
    assert "Nothing is recorded" in refused.stderr and codecs_in(out) == codecs
    (notes := tmp_path / "notes.txt").write_text("precious")
    assert "not an MP4" in server.run("export", "door", "--out", notes).stderr and notes.read_text() == "precious"
    assert "door" in server.run("recordings").stdout and "Traceback" not in server.log


def test_a_browser_plays_and_seeks_across_a_gap(server, browser, tmp_path):
    server.http.patch("/api/streams/car", json={"record": True}).raise_for_status()
    root = server.data_dir / FOLDER
    (folder,) = eventually(lambda: root.exists() and list(root.iterdir()))
    clock = clock_video(tmp_path / "clock.mp4", 40, *H264, "-c:a", "aac")
    start = int(time.time()) - 3600
    for date in (start, start + 100):
        record(clock, root, date, folder.name)
    assert [round(each["start"]) for each in stretches(server, "car")[:2]] == [start, start + 100]

    path = f"/api/recording?stream=car&since={start + 5}&until={start + 130}"
    whole = server.http.get(path)
    (tmp_path / "whole.mp4").write_bytes(whole.content)
    assert [second for _, second in seconds_shown(tmp_path / "whole.mp4")][12::25] == [*range(5, 40), *range(30)]
    for wanted, content in [("100-199", whole.content[100:200]), ("-9", whole.content[-9:]), ("9-", whole.content[9:])]:
        part = server.http.get(path, headers={"Range": f"bytes={wanted}", "If-Range": whole.headers["ETag"]})
        assert (part.status_code, part.content) == (206, content)
    assert server.http.get(path, headers={"Range": "bytes=99999999-"}).status_code == 416
    assert server.http.get(path, headers={"Range": "bytes=1-2", "If-Range": '"other"'}).content == whole.content

    with contextlib.closing(browser.new_page()) as page:
        page.goto(server.url)
        seconds, grey = page.evaluate(
            """async () => {
              const video = Object.assign(document.createElement("video"), { muted: true });
              video.src = "/api/recording?stream=car&since=2h&until=30m";
              await video.play();
              video.pause();
              video.currentTime = 60.5;
              await new Promise((done) => (video.onseeked = done));
              const context = document.createElement("canvas").getContext("2d");
              context.drawImage(video, 0, 0);
              return [video.duration, context.getImageData(9, 9, 1, 1).data[1]];
            }"""
        )
    assert seconds == pytest.approx(80, abs=0.3) and grey * 219 / 255 / 2 == pytest.approx(20, abs=0.6)

    erased = server.run("erase", "car", "--until", start + 50)
    assert "40 s of recordings" in erased.stdout and round(stretches(server, "car")[0]["start"]) == start + 100


def test_a_full_disk_stops_recording_and_nothing_else(space, small_disk, calm_clips, processes, tmp_path):
    (tmp_path / "data").symlink_to(small_disk)
    server = Server(processes, tmp_path, "--record", f"car={calm_clips['car']}")
    eventually(lambda: stretches(server, "car"))
    (filler := small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - 3_000_000))
    (warning,) = eventually(lambda: [each for each in server.get("status")["warnings"] if "Recording" in each])
    assert "disk is nearly full" in warning and server.log.count(warning) == 1
    stopped_at = stretches(server, "car")[-1]["end"]
    server.post("watches", name="visit", query=QUERIES["car"])
    eventually(lambda: any(alert["has_clip"] for alert in server.get("alerts")["alerts"]))
    assert server.http.get("/healthz").is_success and server.http.get("/api/recording?stream=car").is_success
    assert stretches(server, "car")[-1]["end"] == stopped_at
    filler.unlink()
    eventually(
        lambda: stretches(server, "car")[-1]["end"] > stopped_at and warning not in server.get("status")["warnings"]
    )
