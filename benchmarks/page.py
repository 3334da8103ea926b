"""What an open page costs the server, and how quickly it reacts, in Chromium.

python benchmarks/page.py FOLDER

FOLDER holds the clips that 32 streams loop. The wall's cost is that of the server's own process plus
the worker's threads of ordinary priority, which make the pictures; decoding and looking run below that.
"""

import itertools
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from common import report, serving
from playwright.sync_api import sync_playwright
from support import CLIPS

from streamseek.ingest.files import videos_in

RERANK = """async ([query, expected]) => {
  const [box, started] = [document.querySelector("#query"), performance.now()];
  box.value = query;
  box.dispatchEvent(new Event("input"));
  while (document.querySelector("#tiles .name").textContent !== expected) await new Promise((r) => setTimeout(r, 1));
  return performance.now() - started;
}"""
SWITCH = """async (stream) => {
  const [{ ask }, started] = [await import("./state.js"), performance.now()];
  const [image, video] = ["img", "video"].map((tag) => document.querySelector(`#player ${tag}`));
  ask({ pin: stream });
  const times = [];
  for (const shown of [() => image.alt === stream && image.complete || !video.hidden, () => !video.hidden]) {
    while (!shown()) await new Promise((r) => setTimeout(r, 1));
    times.push(performance.now() - started);
  }
  return times;
}"""


def ordinary_cores(server, wait):
    def seconds():
        tasks = Path(f"/proc/{server.process.pid}/task")
        pids = [server.process.pid, *(pid for path in tasks.glob("*/children") for pid in path.read_text().split())]
        stats = (
            path.read_text().rpartition(")")[2].split()
            for pid in pids
            for path in Path(f"/proc/{pid}/task").glob("*/stat")
        )
        return sum(int(fields[11]) + int(fields[12]) for fields in stats if int(fields[16]) <= os.nice(0)) / os.sysconf(
            "SC_CLK_TCK"
        )

    before = seconds()
    wait(15)
    return (seconds() - before) / 15


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    with serving(*itertools.islice(itertools.cycle(videos_in(Path(sys.argv[1]))), 32)) as server:
        server.await_live(*server.states())
        time.sleep(5)
        closed = ordinary_cores(server, time.sleep)
        page = browser.new_page(viewport={"width": 2400, "height": 1300})
        page.goto(f"{server.url}/?q=a+person")
        opened = ordinary_cores(server, lambda seconds: page.wait_for_timeout(1000 * seconds))
        sockets = Path("/proc/net/tcp").read_text().splitlines()
        connections = sum(
            line.split()[2].endswith(f":{server.port:04X}") and line.split()[3] == "01" for line in sockets
        )
        report(
            tiles=page.locator("#tiles img[src]").count(),
            cores_for_the_wall=round(opened - closed, 3),
            connections=connections,
        )
        page.close()
    with serving(*(f"{name}={clip}" for name, clip in CLIPS.items())) as server:
        server.await_live(*CLIPS)
        page = browser.new_page()
        page.goto(server.url)
        page.wait_for_selector("#tiles .name")
        # Each query must change the first tile, or the page would be done before it had asked.
        reranks = [page.evaluate(RERANK, pair) for pair in [["a bow tie", "car"], ["a cartoon rabbit", "rabbit"]] * 26]
        page.goto(f"{server.url}/?view=follow")
        picture, video = np.max([page.evaluate(SWITCH, name) for name in [*CLIPS] * 3], axis=0).round()
        report(
            repeated_query_ms_median_p95_worst=np.percentile(reranks[2:], [50, 95, 100]).round().tolist(),
            worst_switch_to_picture_ms=picture,
            to_video_ms=video,
        )
