"""Real video put on disk as the worker records it, without waiting for it to play."""

import functools
import itertools
import subprocess

import av
import numpy as np

from streamseek.ingest.files import connect_file
from streamseek.ingest.packet_buffer import PacketBuffer
from streamseek.recording.conversion import converted, needs_conversion
from streamseek.recording.movie import Movie
from streamseek.recording.segment_files import segments_between
from streamseek.recording.segment_writer import SegmentWriter
from streamseek.recording.stretch import stretch_of
from streamseek.recording.tracks import read_tracks
from support import ffmpeg

FOLDER = "0" * 32
H264 = ("-c:v", "libx264", "-preset", "veryfast", "-g", 50, "-pix_fmt", "yuv420p")


def clock_video(path, seconds, *options, size="96x64"):
    """Its grey level rises by two each second. Every fifth second starts with a beep."""
    picture = f"color=black:s={size}:r=25,geq=lum='16+2*floor(T)':cb=128:cr=128"
    beeps = "aevalsrc='sin(2*PI*880*t)*lt(mod(t,5),0.2)':s=16000"
    ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", beeps, "-t", seconds, *options, path)
    return path


def record(video, root, date, folder=FOLDER):
    buffer = PacketBuffer()
    writer = SegmentWriter(buffer, root, folder)
    connection = connect_file(video)
    part = next(connection.parts)
    buffer.connect(part.stream, part.sound)
    buffer.format.size = part.stream.codec_context.width, part.stream.codec_context.height
    first = None
    counter = itertools.count()
    for packet in part.packets:
        if part.is_sound(packet):
            buffer.record_sound(packet)
            continue
        timestamp = None if packet.dts is None else float(packet.dts * packet.time_base)
        first = timestamp if first is None else first
        now = 0 if timestamp is None else timestamp - first
        buffer.record(packet, timestamp, now)
        if next(counter) % 25 == 0:
            writer.write(now, date)
    writer.write(now, date, is_last=True)
    writer.close()
    connection.close()


def movie_of(root, since, until, original=False):
    def read(path, start, end):
        return path.read_bytes()[start:end]

    segments = segments_between(root, FOLDER, since, until)
    held = ((each, read_tracks(root / each.name), functools.partial(read, root / each.name)) for each in segments)
    stretch = stretch_of(held, since, until)
    tracks = [
        [converted(kind, pieces, lambda: True)] if needs_conversion(pieces, original) else pieces
        for kind, pieces in stretch.pieces.items()
        if pieces
    ]
    return Movie(tracks, stretch.shown_from)


def codecs_in(path):
    with av.open(path) as container:
        return [stream.codec_context.codec.canonical_name for stream in container.streams]


def seconds_shown(path):
    """Each frame's time in the file, and the second of `clock_video` that it shows."""
    with av.open(path) as container:
        frames = [(frame.time, frame.to_ndarray(format="gray")) for frame in container.decode(video=0)]
    return [(at, round(float(grey[len(grey) // 2, grey.shape[1] // 2]) * 219 / 255 / 2)) for at, grey in frames]


def beeps_in(path):
    with av.open(path) as container:
        loud = []
        for frame in container.decode(audio=0):
            samples = np.abs(frame.to_ndarray()[0].astype(float)) / (1 if "flt" in frame.format.name else 2**15)
            loud += (frame.time + np.flatnonzero(samples > 0.3) / frame.rate).tolist()
    return [at for before, at in itertools.pairwise([-9, *loud]) if at - before > 1]


def complaints_about(path):
    """From another FFmpeg than the one that wrote it."""
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        path,
        "-fps_mode",
        "passthrough",
        "-enc_time_base",
        "1/90000",
        "-f",
        "null",
        "-",
    ]
    return subprocess.run(command, capture_output=True, text=True).stderr
