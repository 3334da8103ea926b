"""`arrives` and `left`, live: the second of its video at which each alert is heard.

python benchmarks/arrivals.py "arrives:a person" "left:a suitcase" -- VIDEO...

All the videos play at once, and each counts until it starts again.
"""

import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

from common import report

from streamseek import Engine
from streamseek.ingest.files import duration_seconds

split = sys.argv.index("--")
watches = sys.argv[1:split]
videos = {Path(path).stem: Path(path) for path in sys.argv[split + 1 :]}
lengths = {name: duration_seconds(path) for name, path in videos.items()}
heard = defaultdict(lambda: defaultdict(list))
started_at = {}


def listen(events):
    for event in events:
        seconds = time.time() - started_at[event["stream"]]
        if event["event"] == "start" and seconds < lengths[event["stream"]]:
            heard[event["stream"]][event["watch"]].append(round(seconds, 1))


with Engine() as engine:
    for watch in watches:
        kind, _, query = watch.partition(":")
        engine.add_watch(watch, query, kind=kind)
    threading.Thread(target=listen, args=(engine.alert_events(),), daemon=True).start()
    for name, path in videos.items():
        started_at[name] = time.time()
        engine.add_stream(name, path)
    for name in sorted(videos, key=lambda name: started_at[name] + lengths[name]):
        time.sleep(max(started_at[name] + lengths[name] - time.time(), 0))
        previewed = {watch: engine.preview_watch(watch=watch, streams=[name]).count for watch in watches}
        report(video=name, heard=heard[name], previewed={watch: count for watch, count in previewed.items() if count})
