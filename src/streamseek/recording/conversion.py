"""One track of a stretch as H.264 or AAC, where browsers cannot play it or its format changes."""

import contextlib
import itertools
import os
import pickle
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Sequence

from streamseek.common.errors import Unavailable
from streamseek.recording.movie import Movie, Piece
from streamseek.recording.tracks import TrackKind, tracks_in

PLAYABLE = frozenset(("h264", "vp9", "av1", "aac", "opus", "flac"))
HEADROOM_SECONDS = 100.0  # an encoder dates its first packets before its first frame, and a file has no negative times


def needs_conversion(pieces: Sequence[Piece], original: bool) -> bool:
    is_mixed = len({(piece.track.format, piece.track.timescale) for piece in pieces}) > 1
    return is_mixed or not (original or pieces[0].track.codec in PLAYABLE)


def converted(kind: TrackKind, pieces: Sequence[Piece], is_wanted: Callable[[], bool]) -> Piece:
    """In a process of its own, since some video crashes its decoder. The result lasts as long as its piece."""
    size = max((piece.track.size for piece in pieces), key=lambda size: size[0] * size[1])
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile(prefix="streamseek-"))
        command = [sys.executable, "-P", "-m", "streamseek.recording.converter", kind, *map(str, size)]
        with (
            contextlib.suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file, stderr=subprocess.DEVNULL) as converter,
        ):
            assert converter.stdin
            for piece in itertools.takewhile(lambda _: is_wanted(), pieces):
                first = piece.samples[0]
                starts_at = float(first["seconds"] + first["delay"])
                content = b"".join(Movie([[piece]], starts_at).chunks())
                pickle.dump((starts_at + HEADROOM_SECONDS, content), converter.stdin)
        if converter.wait() or not is_wanted() or not (track := tracks_in(file).get(kind)):
            raise Unavailable(
                "The recording could not be converted. Check the free space in the temporary folder, "
                "or ask for the original."
            )

        def read(start: int, end: int) -> bytes:
            return os.pread(file.fileno(), end - start, start)

        weakref.finalize(read, stack.pop_all().close)
    track.samples["seconds"] -= HEADROOM_SECONDS
    return Piece(track, track.samples, read)
