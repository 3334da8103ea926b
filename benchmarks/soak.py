"""Streams whose publishers die, stall and return while queries flow. Exits with 1 if anything is amiss.

python benchmarks/soak.py [STREAMS] [MINUTES]

Memory is the mean over the last sixth of the run, against the mean over the second sixth. A recovery lasts from a
publisher's return until all streams are live. A stalled publisher that the server has dropped exits some time after it
is woken, and is then replaced.
"""

import itertools
import random
import signal
import sys
import time

import httpx
import numpy as np
from common import Server, report, scratch
from live_check import usage
from support import CLIPS, QUERIES, ffmpeg
from support.peers import MediaServer

from streamseek.streams.streams import AWAITS_LOOK

PUBLISHERS = 8
MISHAP_SECONDS = 10
RECOVERY_SECONDS = 25

count, minutes = (float(given or usual) for given, usual in zip([*sys.argv[1:], 0, 0], (32, 30)))
with scratch() as (processes, folder):
    for name, clip in CLIPS.items():
        ffmpeg("-i", clip, "-an", "-s", "640x360", "-r", 25, "-g", 50, "-bf", 0, folder / f"{name}.mp4")
    media = MediaServer(processes, folder)
    clips = itertools.cycle(CLIPS)
    chance = random.Random(0)

    def publish(number):
        return media.publish(folder / f"{next(clips)}.mp4", f"live/{number}", encoding=["-c", "copy"])

    publishers = [publish(number) for number in range(PUBLISHERS)]
    sources = [
        f"s{n}={(media.rtsp if n % 4 else media.rtmp)(f'live/{n // 4 % PUBLISHERS}')}" for n in range(int(count))
    ]
    server = Server(processes, folder, *sources, start_new_session=True)
    for query in ("a person", "a bicycle"):
        server.post("watches", name=query, query=query)
    server.post("watches", name="offline", kind="offline")
    started = time.monotonic()
    memory = []
    failures = []
    requests = 0
    mishaps = 0
    recoveries = []
    exits = []
    slow_looks = set()

    def ask_for(seconds):
        global requests
        for _ in range(int(seconds * 5)):
            query = f"a red object {requests}" if requests % 10 == 0 else chance.choice(list(QUERIES.values()))
            requests += 1
            try:
                server.get("history", q=query, since="10m") if requests % 50 == 0 else server.get("search", q=query)
            except httpx.HTTPError as error:
                failures.append(repr(error))
            time.sleep(0.2)

    def await_recovery(number):
        """Seconds since the publisher last started or woke, or None if some stream stays down."""
        woken = back = time.monotonic()
        live_since = None
        while time.monotonic() < back + (MISHAP_SECONDS if live_since else RECOVERY_SECONDS):
            if publishers[number].poll() is not None:
                exits.append(time.monotonic() - woken)
                publishers[number] = publish(number)
                back = time.monotonic()
            streams = server.get("streams")["streams"]
            slow_looks.update((mishaps, s["name"]) for s in streams if s["error"] == AWAITS_LOOK)
            live_since = (live_since or time.monotonic()) if all(s["state"] == "live" for s in streams) else None
            ask_for(0.2)
        if not live_since:
            report(mishap=mishaps, down={s["name"]: s["error"] for s in streams if s["state"] != "live"})
        return live_since and live_since - back

    while time.monotonic() - started < minutes * 60:
        number = chance.randrange(PUBLISHERS)
        mishaps = mishaps + 1
        publishers[number].send_signal(signal.SIGKILL if mishaps % 2 else signal.SIGSTOP)
        ask_for(chance.uniform(2, 1.5 * MISHAP_SECONDS))
        publishers[number].send_signal(signal.SIGCONT)
        recoveries.append(await_recovery(number))
        memory.append(usage(server.process.pid)[1])
    sixths = [float(part.mean()) for part in np.array_split(np.array(memory), 6)]
    growth = sixths[-1] / sixths[1] - 1
    restarts = server.get("status")["worker_restarts"]
    unrecovered = recoveries.count(None)
    report(requests=requests, failures=failures, mishaps=mishaps, unrecovered=unrecovered, worker_restarts=restarts)
    report(
        recovery_seconds_median_and_worst=np.percentile([r for r in recoveries if r is not None], [50, 100])
        .round(1)
        .tolist(),
        exits_later_than_a_second=[round(seconds, 1) for seconds in exits if seconds > 1],
        first_looks_later_than_2_seconds=len(slow_looks),
    )
    report(memory_mb=[round(part) for part in sixths], growth=round(growth, 3))
sys.exit(bool(failures or unrecovered or growth >= 0.05))
