"""Small pieces of video, and ways to send and read them."""

import contextlib
import time

import numpy as np

from streamseek.ingest.address import parse_source
from streamseek.ingest.reader import Reader
from support import CLIPS, eventually, ffmpeg
from support.peers import SMALL_H264, reply


def transport_stream(folder, clip, *options, seconds=2):
    path = folder / f"{len(list(folder.iterdir()))}.ts"
    ffmpeg("-stream_loop", -1, "-i", CLIPS[clip], "-t", seconds, *SMALL_H264, "-r", 25, *options, path)
    return path.read_bytes()


def trickle(content, seconds, then_hold=60):
    """A `respond` that spreads the content over some time and then keeps the socket open."""

    def respond(request):
        reply(request)
        for piece in np.array_split(np.frombuffer(content, np.uint8), int(seconds * 20)):
            request.wfile.write(piece)
            time.sleep(0.05)
        time.sleep(then_hold)

    return respond


class Watched:
    """A real reader without a model. It notes the width of each picture, by which tests tell their videos apart."""

    def __init__(self, source):
        self.widths = []
        self.errors = set()
        source = parse_source(str(source)) if not hasattr(source, "kind") else source
        self.reader = Reader(source, lambda frame, seconds: self.widths.append(frame.width))

    @property
    def health(self):
        health = self.reader.health(time.monotonic())
        self.errors.add(health.error)
        return health

    @property
    def scenes(self):
        """The widths, without repeats."""
        widths = list(self.widths)
        return [width for before, width in zip([None, *widths], widths) if width != before]

    def until(self, check, seconds=30):
        """Asks for the health meanwhile, as a worker does."""
        return eventually(lambda: self.health and check(), seconds)

    def close(self):
        self.reader.close()


def watching(source):
    return contextlib.closing(Watched(source))
