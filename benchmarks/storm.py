"""An alert storm, ended by `kill -9`. Exits with 1 if anything is amiss.

python benchmarks/storm.py [MINUTES] [MAX_GIGABYTES]

100 watches fire every 6 s on each of 4 streams at 4 Mbit/s. A third of them report to a dead webhook, a third to one
that takes 5 s, and a third to a healthy one. A message's delay counts from the frame on which its alert started.
"""

import contextlib
import json
import sys
import time

import numpy as np
from common import Server, report, scratch
from support import CLIPS, ffmpeg, free_port
from support.peers import WebServer, reply

WATCHES = 100
STREAMS = 4
SCENE_SECONDS = 3
SLOW_SECONDS = 5
LATEST_SECONDS = 2
OVER_CAP = 1.1

minutes, gigabytes = (float(given or usual) for given, usual in zip([*sys.argv[1:], 0, 0], (5, 0.2)))
heard = []


def healthy(request):
    heard.append((json.loads(request.rfile.read(int(request.headers["Content-Length"]))), time.time()))
    reply(request)


def slow(request):
    time.sleep(SLOW_SECONDS)
    reply(request)


def size_of(folder):
    total = 0
    for path in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total


def all_alerts(server):
    page = server.get("alerts", limit=1000)
    alerts = page["alerts"]
    while page["next"]:
        page = server.get("alerts", limit=1000, before=page["next"])
        alerts += page["alerts"]
    return alerts


with scratch() as (processes, folder), WebServer(healthy) as quick, WebServer(slow) as sluggish:
    scene = f"fps=25,trim=0:{SCENE_SECONDS},scale=640:360,setsar=1"
    graph = f"[0]{scene}[a];[1]{scene}[b];[a][b]concat"
    rate = ["-b:v", "4M", "-minrate", "4M", "-maxrate", "4M", "-bufsize", "4M", "-nal-hrd", "cbr"]
    ffmpeg("-i", CLIPS["rabbit"], "-i", CLIPS["car"], "-lavfi", graph, "-an", "-g", 50, *rate, folder / "visits.ts")
    (folder / "cap.toml").write_text(f"max_gigabytes = {gigabytes}")
    arguments = ["--config", folder / "cap.toml", *(f"s{n}={folder / 'visits.ts'}" for n in range(STREAMS))]
    server = Server(processes, folder, *arguments)
    hooks = [quick.url, sluggish.url, f"http://127.0.0.1:{free_port()}"]
    for number in range(WATCHES):
        server.post("watches", name=str(number), query="a person", webhook=hooks[number % 3])
    time.sleep(2 * SCENE_SECONDS)  # a watch that is added during a happening tells of it late

    started = time.time()
    largest = 0
    while time.time() < started + 60 * minutes:
        largest = max(largest, size_of(server.data_dir))
        time.sleep(0.5)
    status = server.get("status")
    listed = {alert["id"] for alert in server.get("alerts", limit=1000)["alerts"]}
    server.process.kill()
    killed_at = time.time()
    told = list(heard)
    server.process.wait()

    server = Server(processes, folder, "--config", folder / "cap.toml")
    alerts = all_alerts(server)
    visits = server.get("history", q="a person", stream="s0", limit=1000)["results"]
    due = [alert for alert in alerts if started < alert["started_at"] < killed_at - LATEST_SECONDS]
    arrivals = {message["id"]: at for message, at in told}
    delays = [arrivals.get(a["id"], np.inf) - a["started_at"] for a in due if int(a["watch"]) % 3 == 0]
    lost = (listed | arrivals.keys()) - {alert["id"] for alert in alerts}
    found = sum(visit["match"] and visit["start"] > started for visit in visits)
    expected = int((killed_at - started) / (2 * SCENE_SECONDS))
    report(
        alerts=len(due),
        alerts_expected=expected * WATCHES * STREAMS,
        lost=len(lost),
        with_picture=sum(alert["has_picture"] for alert in due),
        with_clip=sum(alert["has_clip"] for alert in due),
        folder_over_cap=round(largest / gigabytes / 1e9, 3),
        history_seconds=round(killed_at - status["reach"]["history"]),
        visits_in_history=[found, expected],
        delay_seconds_median_p99_and_worst=np.percentile(delays, [50, 99, 100]).round(2).tolist(),
        owed=server.get("status")["deliveries_waiting"],
        warnings=status["warnings"],
    )
is_over_cap = largest > OVER_CAP * gigabytes * 1e9
sys.exit(bool(lost or is_over_cap or max(delays) > LATEST_SECONDS or status["reach"]["history"] > started))
