"""Fixed cameras, live: the cost of watching them, the delay to each alert, and false alerts.

python benchmarks/cameras.py FOLDER [STREAMS] [ABSENT_QUERIES]

FOLDER holds the clips and segments.csv (video,label,start,end). Each label becomes a watch on every
stream, and so does each absent query. The clips loop for as long as the longest lasts.
"""

import csv
import sys
import time
from pathlib import Path

from common import report, serving
from live_check import usage

from streamseek.ingest.files import duration_seconds, videos_in

LABEL_SLACK_SECONDS = 2.0

folder = Path(sys.argv[1]).resolve()
count = int(sys.argv[2]) if len(sys.argv) > 2 else 16
absent = Path(sys.argv[3]).read_text().splitlines() if len(sys.argv) > 3 else []
rows = list(csv.DictReader((folder / "segments.csv").read_text().splitlines()))
videos = videos_in(folder)
longest = max(map(duration_seconds, videos))

with serving("--media-dir", folder) as server:
    watches = [*dict.fromkeys(row["label"] for row in rows), *absent]
    for query in watches:
        server.post("watches", name=query, query=query)
    expected = []
    raised = {}
    for number in range(count):
        video = videos[number % len(videos)]
        started = time.time()
        server.post("streams", name=str(number), url=str(video))
        length = duration_seconds(video)
        loops = [started + loop * length for loop in range(int(longest / length) + 2)]
        expected += [
            (str(number), r["label"], at + float(r["start"])) for at in loops for r in rows if r["video"] == video.name
        ]
        time.sleep(0.4)
    cpu = usage(server.process.pid)[0]
    began = time.time()
    while time.time() < began + longest:
        for alert in server.get("alerts", limit=20)["alerts"]:
            raised.setdefault(alert["id"], (alert["stream"], alert["watch"], time.time(), alert["started_at"]))
        time.sleep(0.2)
    ended = time.time()
    cores = (usage(server.process.pid)[0] - cpu) / (time.time() - began)

delays = []
missed = []
unexplained = dict(raised)
for stream, label, start in expected:
    own = [
        id for id, a in unexplained.items() if a[:2] == (stream, label) and abs(a[3] - start) <= LABEL_SLACK_SECONDS + 1
    ]
    if own and (alert := unexplained.pop(own[0])) and start > began:
        delays.append(alert[2] - start)
    elif not own and start < ended - 3:
        missed.append((stream, label, round(start - began, 1)))
delays.sort()
report(
    streams=count,
    cores=round(cores, 2),
    happenings=len(delays) + len(missed),
    missed=missed,
    delay_seconds_median_and_worst=[round(delays[len(delays) // 2], 2), round(delays[-1], 2)],
    later_than_2_seconds=sum(delay > 2 for delay in delays),
    false_alerts=[alert[:2] for alert in unexplained.values()],
    watch_hours=round(len(watches) * count * longest / 3600, 1),
)
