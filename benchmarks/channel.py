"""Does ffmpeg play the channel through many switches, without stalling and with sound in step?

Four streams of different sizes and codecs take turns at showing a man in a car, and in a fifth turn none does.
Each has a flash and a beep every second. ffmpeg plays the channel at the speed of real time.

    channel.py [--seconds 600]
"""

import argparse
import re
import subprocess
import time

import numpy as np
from common import report, scratch
from live_check import usage
from support import CLIPS, QUERIES, ffmpeg
from support.channels import BEEPS, FLASH, offsets_in, recording_options
from support.server import Server

TURN_SECONDS = 12
STREAMS = {
    "b-frames.mp4": ("640:360", 44_100, "-r 25 -g 50 -bf 3 -preset veryfast"),
    "broadcast.ts": ("1280:720", 48_000, "-r 30 -c:v libx264 -g 30 -bf 2 -preset superfast -c:a ac3 -ac 6"),
    "h265.mp4": ("960:540", 32_000, "-r 25 -c:v libx265 -g 50 -preset ultrafast -x265-params log-level=none"),
    "camera.mov": ("352:288", 8000, "-r 15 -g 75 -bf 0 -preset veryfast -c:a pcm_alaw"),
}


def make_stream(path, turn, size, rate, options):
    inputs = [word for clip in ("street", "car") for word in ("-stream_loop", -1, "-i", CLIPS[clip])]
    is_on = f"between(t,{turn * TURN_SECONDS},{(turn + 1) * TURN_SECONDS})"
    fps = options.split()[1]
    filters = f"[0]fps={fps},scale={size}[a];[1]scale={size}[b];[a][b]overlay=enable='{is_on}',{FLASH}"
    seconds = (len(STREAMS) + 1) * TURN_SECONDS
    ffmpeg(*inputs, "-f", "lavfi", "-i", BEEPS.format(rate), "-lavfi", filters, "-t", seconds, *options.split(), path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=600)
    seconds = parser.parse_args().seconds
    with scratch() as (processes, folder):
        for turn, (name, stream) in enumerate(STREAMS.items()):
            make_stream(folder / name, turn, *stream)
        server = Server(processes, folder, *(folder / name for name in STREAMS), start_new_session=True)
        server.await_live(*(name.partition(".")[0] for name in STREAMS))
        time.sleep(10)
        url = server.http.build_request("GET", "/api/follow.m3u8", params={"q": QUERIES["car"]}).url
        command = ["ffmpeg", "-v", "warning", "-progress", "-", "-re", "-i", url, "-t", seconds]
        cpu_before, _ = usage(server.process.pid)
        with (folder / "player.log").open("w") as log:
            options = recording_options(folder / "played.mkv")
            player = processes.start(*command, *options, stdout=subprocess.PIPE, stderr=log, text=True)
        lags, breaks = [], set()
        for line in player.stdout:
            if line.startswith("out_time_us=") and line[12:].strip().isdigit():
                lags.append(time.monotonic() - int(line[12:]) / 1e6)
                if len(lags) % 20 == 1:
                    breaks |= set(re.findall(r"DISCONTINUITY\n.*\n(.*)", server.http.get(url).text))
        offsets = 1000 * offsets_in(folder / "played.mkv")
        report(
            exit_status=player.wait(),
            breaks=len(breaks),
            longest_wait_seconds=round(np.max(lags[10:] - np.minimum.accumulate(lags[10:])), 2),
            beeps=len(offsets),
            offset_ms=np.percentile(offsets, [0, 1, 50, 99, 100]).round().tolist(),
            server_cores=round((usage(server.process.pid)[0] - cpu_before) / seconds, 2),
            complaints=sorted(set((folder / "player.log").read_text().splitlines()))[:10],
        )


if __name__ == "__main__":
    main()
