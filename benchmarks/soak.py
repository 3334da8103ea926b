"""Streams whose publishers die, stall and return while queries flow. Exits with 1 if anything is amiss.

python benchmarks/soak.py [STREAMS] [MINUTES]

Memory is the mean over the last sixth of the run, against the mean over the second sixth.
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
from support import CLIPS, QUERIES, eventually, ffmpeg
from support.peers import MediaServer

PUBLISHERS, MISHAP_SECONDS = 8, 10

count, minutes = (float(given or usual) for given, usual in zip([*sys.argv[1:], 0, 0], (32, 30)))
with scratch() as (processes, folder):
    for name, clip in CLIPS.items():
        ffmpeg("-i", clip, "-an", "-s", "640x360", "-r", 25, "-g", 50, "-bf", 0, folder / f"{name}.mp4")
    media, clips, chance = MediaServer(processes, folder), itertools.cycle(CLIPS), random.Random(0)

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
    started, memory, failures, requests, mishaps, unrecovered = time.monotonic(), [], [], 0, 0, 0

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

    while time.monotonic() - started < minutes * 60:
        number, mishaps = chance.randrange(PUBLISHERS), mishaps + 1
        publishers[number].send_signal(signal.SIGKILL if mishaps % 2 else signal.SIGSTOP)
        ask_for(chance.uniform(2, 1.5 * MISHAP_SECONDS))
        publishers[number].send_signal(signal.SIGCONT)
        ask_for(1)
        if publishers[number].poll() is not None:
            publishers[number] = publish(number)
        ask_for(MISHAP_SECONDS)
        try:
            eventually(lambda: set(server.states().values()) == {"live"}, 15)
        except AssertionError:
            unrecovered += 1
            report(
                mishap=mishaps,
                down={s["name"]: s["error"] for s in server.get("streams")["streams"] if s["state"] != "live"},
                dead_publishers=[n for n, publisher in enumerate(publishers) if publisher.poll() is not None],
            )
        memory.append(usage(server.process.pid)[1])
    sixths = [float(part.mean()) for part in np.array_split(np.array(memory), 6)]
    growth, restarts = sixths[-1] / sixths[1] - 1, server.get("status")["worker_restarts"]
    report(requests=requests, failures=failures, mishaps=mishaps, unrecovered=unrecovered, worker_restarts=restarts)
    report(memory_mb=[round(part) for part in sixths], growth=round(growth, 3))
sys.exit(bool(failures or unrecovered or growth >= 0.05))
