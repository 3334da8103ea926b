"""Quality against the number of streams, beside the plain baseline.

python benchmarks/curve.py DATA [--streams 4 32 64] [--baseline 4 32] [--seeds 3]
                                [--seconds 90] [--size 640x360] [--follow] [--absent FILE]

DATA holds clips.csv (video,label,seconds) and the reference.npz that reference_features.py writes. The clips
must last at least five minutes in all, and should have ten labels or more. FILE holds queries for things that they do
not show, one a line. Each run takes two minutes.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
SERVERS = {
    "streams": ["-m", "streamseek", "serve", "--port", "{port}", "--data-dir", "{dir}"],
    "baseline": [HERE / "plain_stack.py", "{port}"],
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data")
parser.add_argument("--streams", type=int, nargs="*", default=[4, 12, 32, 64, 128])
parser.add_argument("--baseline", type=int, nargs="*", default=[4, 12, 32, 64])
parser.add_argument("--seeds", type=int, default=3)
options, passed_on = parser.parse_known_args()
for name, server in SERVERS.items():
    for count in getattr(options, name):
        check = [sys.executable, HERE / "live_check.py", "--data", options.data, "--streams", str(count), *passed_on]
        commands = ([*check, "--seed", str(seed), "--", sys.executable, *server] for seed in range(options.seeds))
        runs = [json.loads(subprocess.check_output(command)) for command in commands]
        middle = next(run for run in runs if run["ratio"] == statistics.median_low(each["ratio"] for each in runs))
        print(json.dumps({"server": name, **middle, "ratios": [run["ratio"] for run in runs]}), flush=True)
