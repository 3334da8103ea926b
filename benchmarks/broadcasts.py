"""`live_check.py` on broadcasts: every stream has captions and sound, and some are also read for speech and text.

The captions never pause, and the sound is the --speech file in a loop. A delay is from the first word of a passage
of speech to the moment at which a search finds it. `behind` is the share of checks at which a status said so.

    broadcasts.py --data DATA --speech FILE [--reading 4]
"""

import threading
import time

import numpy as np
from common import report, scratch
from live_check import Reel, measure, parser_of, split_frames
from support import eventually, ffmpeg
from support.captions import add_captions, rolling
from support.server import Server

CAPTIONS = rolling("OUR TOP STORY THIS EVENING:", "RIVERS KEEP RISING UP NORTH", "AND MORE RAIN IS ON ITS WAY")
COMMON_WORDS = "the or a"  # which the captions lack


def watch_speech(server, names, text_from, delays, statuses, stopped):
    for name in names:
        eventually(lambda name=name: name in server.states())
        server.patch(f"streams/{name}", text_from=text_from)
    while not stopped.wait(0.5):
        for result in server.get("search", says=COMMON_WORDS, stream=names)["results"] if names else ():
            if result["text_from"] == "speech":
                delays.setdefault((result["stream"], result["text_at"]), time.time() - result["text_at"])
        statuses.append(server.get("status"))


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--speech", required=True)
    parser.add_argument("--reading", type=int, default=4, help="how many streams get --text-from")
    parser.add_argument("--text-from", default="captions,speech,screen")
    args = parser.parse_args()
    reel = Reel(args.data, args.size)
    with scratch() as (processes, folder):
        ffmpeg("-i", args.speech, "-vn", "-ar", 48_000, "-ac", 2, sound := folder / "sound.m4a")
        ffmpeg("-i", reel.path, "-stream_loop", -1, "-i", sound, "-t", reel.seconds, "-c", "copy", folder / "heard.ts")
        codes = CAPTIONS * (2 * len(reel.frames) // len(CAPTIONS) + 1)
        reel.frames = split_frames(add_captions(folder / "heard.ts", folder / "captioned.ts", codes).read_bytes())
        server = Server(processes, folder, start_new_session=True)
        names = [f"s{index * args.streams // args.reading}" for index in range(args.reading)]
        delays, statuses, stopped = {}, [], threading.Event()
        watching = threading.Thread(
            target=watch_speech, args=(server, names, args.text_from, delays, statuses, stopped)
        )
        watching.start()
        try:
            figures = measure(args, reel, f"{server.url}/api", server.process.pid)
        finally:
            stopped.set()
            watching.join()
        captioned = sum(result["match"] for result in server.get("search", says="rivers keep rising")["results"])
    seconds = np.percentile([*delays.values()] or [0], [50, 95, 100]).round(1).tolist()
    report(
        **figures,
        cut_delay_seconds=np.median([status["cut_delay_seconds"] for status in statuses]),
        captioned_streams=captioned,
        passages=len(delays),
        speech_delay_seconds=seconds,
        behind=round(np.mean(["falling behind" in " ".join(status["warnings"]) for status in statuses]), 2),
    )


if __name__ == "__main__":
    main()
