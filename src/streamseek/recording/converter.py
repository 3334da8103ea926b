"""The process behind `conversion.py`: pickled pieces come in, and one fragmented track goes out."""

import contextlib
import io
import os
import pickle
import sys
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, cast

import av
from av.container import OutputContainer
from av.filter import Graph

from streamseek.ingest.remux import TICK
from streamseek.recording.tracks import FRAGMENTS

NICENESS = 10  # below the looks at live video
X264 = {"preset": "veryfast", "crf": "22", "tune": "zerolatency", "g": "50"}
AAC_RATES = (8000, 16000, 22050, 24000, 32000, 44100, 48000)
LONGEST_HOLE_SECONDS = 0.1  # a longer one is filled with silence


def pieces() -> Iterator[Iterator[tuple[float, Any]]]:
    """The frames of each, with their times. Damage is passed over, as a player would."""

    def frames(starts_at: float, content: bytes) -> Iterator[tuple[float, Any]]:
        with av.open(io.BytesIO(content), "r", "mp4") as source:
            for packet in source.demux():
                with contextlib.suppress(av.FFmpegError):
                    yield from ((starts_at + frame.time, frame) for frame in cast(Any, packet).decode())

    with contextlib.suppress(EOFError):
        while True:
            yield frames(*pickle.load(sys.stdin.buffer))


def convert_video(output: OutputContainer, width: int, height: int) -> None:
    """Pictures of another shape get black bars."""
    stream = output.add_stream("libx264", options=X264)
    codec = stream.codec_context
    codec.width, codec.height = width + width % 2, height + height % 2
    stream.time_base = codec.time_base = TICK
    size = f"{codec.width}:{codec.height}"
    ticks = -1
    shape = None
    for frames in pieces():
        for seconds, frame in frames:
            if shape != (shape := (frame.width, frame.height, frame.format.name)):
                graph = Graph()
                graph.link_nodes(
                    graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=TICK),
                    graph.add(
                        "scale", f"{size}:force_original_aspect_ratio=decrease:force_divisible_by=2:out_range=tv"
                    ),
                    graph.add("pad", f"{size}:-1:-1"),
                    graph.add("format", "yuv420p"),
                    graph.add("buffersink"),
                ).configure()
            graph.vpush(frame)
            fitted = graph.vpull()
            fitted.pts = ticks = max(round(seconds / TICK), ticks + 1)
            fitted.time_base = TICK
            fitted.pict_type = av.video.frame.PictureType.NONE
            output.mux(stream.encode(fitted))
    output.mux(stream.encode(None))


def convert_sound(output: OutputContainer) -> None:
    stream = None
    count = 0
    for frames in pieces():
        resampler = None
        for seconds, frame in frames:
            if not stream:
                rate = frame.rate if frame.rate in AAC_RATES else AAC_RATES[-1]
                layout = "mono" if frame.layout.nb_channels == 1 else "stereo"
                stream = output.add_stream("aac", rate, {"aac_coder": "fast"}, layout=layout)
                count = round(seconds * rate)
            resampler = resampler or av.AudioResampler("fltp", layout, rate)
            sounds = resampler.resample(frame)
            if abs(missing := round(seconds * rate) - count) > LONGEST_HOLE_SECONDS * rate:
                sounds = [_silence(missing, layout, rate), *sounds] if missing > 0 else []
            for sound in sounds:
                sound.pts = count
                sound.time_base = Fraction(1, rate)
                count += sound.samples
                output.mux(stream.encode(sound))
    if stream:
        output.mux(stream.encode(None))


def _silence(count: int, layout: str, rate: int) -> av.AudioFrame:
    silence = av.AudioFrame("fltp", layout, count)
    silence.rate = rate
    for plane in silence.planes:
        plane.update(bytes(plane.buffer_size))
    return silence


def main() -> None:
    os.nice(NICENESS)
    kind, width, height = sys.argv[1:]
    with av.open(sys.stdout.buffer, "w", "mp4", container_options=FRAGMENTS) as output:
        if kind == "video":
            convert_video(output, int(width), int(height))
        else:
            convert_sound(output)


if __name__ == "__main__":
    main()
