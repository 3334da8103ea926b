"""Video whose sound and picture can be checked for being in step: a flash and a beep begin each second."""

import subprocess

import numpy as np

FLASH = "drawbox=0:0:iw/4:ih/4:black:fill,drawbox=0:0:iw/4:ih/4:white:fill:enable='lt(mod(t+0.001,1),0.2)'"
BEEPS = "aevalsrc='0.5*sin(2*PI*880*t)*lt(mod(t,1),0.2)':s={}"
RATE = 8000
CORNER = "crop=iw/8:ih/8:0:0,scale=2:2,format=gray"


def recording_options(path):
    """For ffmpeg, to keep what `offsets_in` needs of a channel that changes its size."""
    video = "-vf", CORNER, "-fps_mode", "passthrough", "-enc_time_base", "1/1000", "-c:v", "ffv1"
    return [*video, "-ac", 1, "-ar", RATE, "-c:a", "pcm_s16le", path]


def offsets_in(recording):
    """For each beep, the seconds by which it follows the nearest flash."""

    def probe(stream):
        entries = "-select_streams", stream, "-show_entries", "frame=pts_time", "-of", "csv=p=0"
        lines = subprocess.check_output(["ffprobe", "-v", "error", *entries, recording], text=True).split()
        return np.array([float(line.strip(",")) for line in lines])

    def raw(*options):
        return subprocess.check_output(["ffmpeg", "-v", "error", "-i", recording, *options, "-"])

    is_lit = (
        np.frombuffer(raw("-fps_mode", "passthrough", "-enc_time_base", "demux", "-f", "rawvideo"), np.uint8)[::4] > 200
    )
    flashes = probe("v")[1:][is_lit[1:] & ~is_lit[:-1]]
    # Samples are counted, as a sound card would, so that any hole or overlap shows as an offset.
    loud = np.flatnonzero(np.abs(np.frombuffer(raw("-f", "s16le"), np.int16)) > 3000) / RATE
    beeps = probe("a")[0] + loud[1:][np.diff(loud) > 0.7]
    return np.array([beep - flashes[np.abs(flashes - beep).argmin()] for beep in beeps])
