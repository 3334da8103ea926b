"""A plain MP4 that exists only as its tables. Any range of its bytes is read from the files that hold the samples.

So a stretch of any length starts to play at once, can be sought in, and takes no room on the disk.
"""

import hashlib
import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from streamseek.common.arrays import starts_of
from streamseek.recording.boxes import body_at, box, children, full_box
from streamseek.recording.tracks import Track

READ_BYTES = 2_000_000  # at a time
MILLISECONDS = 1000  # the movie's own time scale
UNIT_MATRIX = struct.pack(">9i", 0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000)
NORMAL_SPEED = 0x10000
UNKNOWN_LANGUAGE = 0x55C4
IS_ENABLED = 0x3

Read = Callable[[int, int], bytes]  # a file's bytes, from one position up to another


class Piece(NamedTuple):
    """Some of a track's samples, with their times in the movie."""

    track: Track
    samples: np.ndarray
    read: Read


def end_of(samples: np.ndarray) -> float:
    """The last lasts as long as the one before it."""
    seconds = samples["seconds"]
    return float(2 * seconds[-1] - seconds[-2] if len(seconds) > 1 else seconds[-1] + 1)


class Movie:
    """Each track is pieces of one format. What lies before `shown_from` is decoded, and not shown."""

    def __init__(self, tracks: Sequence[Sequence[Piece]], shown_from: float) -> None:
        self._reads = [piece.read for pieces in tracks for piece in pieces]
        joined = [np.concatenate([piece.samples for piece in pieces]) for pieces in tracks]
        everything = np.concatenate(joined)
        source = np.repeat(np.arange(len(self._reads)), [len(piece.samples) for pieces in tracks for piece in pieces])
        # A chunk is a run of samples that lie end to end in one file. Those of all tracks take turns, by time.
        follows = everything["position"][1:] == (everything["position"] + everything["size"])[:-1]
        firsts = np.flatnonzero(np.r_[True, ~follows | (np.diff(source) != 0)])
        sizes = np.add.reduceat(everything["size"], firsts)
        order = np.argsort(everything["seconds"][firsts], kind="stable")
        self._sources = source[firsts][order]
        self._positions = everything["position"][firsts][order]
        self._starts = np.r_[0, sizes[order].cumsum()]
        offsets = self._starts[order.argsort()]
        counts = np.diff(firsts, append=len(everything))
        bounds = firsts.searchsorted(np.r_[starts_of([*map(len, joined)]), len(everything)])
        self.seconds = round(_shown_until(joined[0]) - shown_from, 3)

        def head(length: int) -> bytes:
            traks = (
                _trak(number, pieces[0].track, samples, counts[first:last], offsets[first:last] + length, shown_from)
                for number, pieces, samples, (first, last) in zip(
                    itertools.count(1), tracks, joined, itertools.pairwise(bounds)
                )
            )
            media = struct.pack(">I4sQ", 1, b"mdat", 16 + int(self._starts[-1]))
            return box(b"ftyp", b"isom\0\0\2\0isomiso2mp41") + box(b"moov", _mvhd(self.seconds), *traks) + media

        self._head = head(len(head(0)))
        self.size = len(self._head) + int(self._starts[-1])
        self.digest = hashlib.sha256(self._head).hexdigest()[:32]

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        """The bytes from `start` up to `end`."""
        end = self.size if end is None else min(end, self.size)
        if start < len(self._head):
            yield self._head[start:end]
        for at in range(max(start, len(self._head)), end, READ_BYTES):
            yield b"".join(self._media(at - len(self._head), min(at + READ_BYTES, end) - len(self._head)))

    def _media(self, start: int, end: int) -> Iterator[bytes]:
        """With one read of each source, since each may be a call to another machine."""
        own = np.arange(self._starts.searchsorted(start, "right") - 1, self._starts.searchsorted(end))
        firsts = self._positions[own] + np.maximum(start - self._starts[own], 0)
        lasts = self._positions[own] + np.minimum(self._starts[own + 1], end) - self._starts[own]
        sources = self._sources[own]
        spans = {
            at: (int(firsts[sources == at].min()), int(lasts[sources == at].max())) for at in set(sources.tolist())
        }
        held = {at: self._reads[at](*span) for at, span in spans.items()}
        for at, first, last in zip(sources.tolist(), firsts.tolist(), lasts.tolist()):
            yield held[at][first - spans[at][0] : last - spans[at][0]]


def _shown_until(samples: np.ndarray) -> float:
    return float((samples["seconds"] + samples["delay"]).max() + end_of(samples) - samples["seconds"][-1])


def _mvhd(seconds: float) -> bytes:
    times = struct.pack(">8xIIIH10x", MILLISECONDS, round(MILLISECONDS * seconds), NORMAL_SPEED, 0x100)
    return full_box(b"mvhd", times, UNIT_MATRIX, struct.pack(">24xI", 3))


def _trak(
    number: int, track: Track, samples: np.ndarray, counts: np.ndarray, offsets: np.ndarray, shown_from: float
) -> bytes:
    """`counts` and `offsets` are of its chunks."""
    first_seconds = float(samples["seconds"][0])
    ticks = np.rint((np.r_[samples["seconds"], end_of(samples)] - first_seconds) * track.timescale).astype(np.int64)
    delays = np.rint(samples["delay"] * track.timescale).astype(np.int64)
    media = body_at(track.description, b"mdia")
    tables = box(
        b"stbl",
        box(b"stsd", body_at(media, b"minf", b"stbl", b"stsd")),
        _table(b"stts", *_runs(np.maximum(np.diff(ticks), 1))),
        _table(b"ctts", *_runs(delays)) if delays.any() else b"",
        b"" if samples["is_keyframe"].all() else _table(b"stss", np.flatnonzero(samples["is_keyframe"]) + 1),
        _table(b"stsc", np.arange(len(counts)) + 1, counts, np.ones_like(counts)),
        full_box(b"stsz", struct.pack(">II", 0, len(samples)), samples["size"].astype(">u4").tobytes()),
        full_box(b"co64", struct.pack(">I", len(offsets)), offsets.astype(">u8").tobytes()),
    )
    kept = (box(kind, body) for kind, body in children(body_at(media, b"minf")) if kind != b"stbl")
    begins = max(shown_from, first_seconds + float(samples["delay"][0]))
    wait, length = (
        round(MILLISECONDS * max(each, 0)) for each in (begins - shown_from, _shown_until(samples) - begins)
    )
    edits = [(wait, -1)] * bool(wait) + [(length, round((begins - first_seconds) * track.timescale))]
    header = struct.pack(">8xI4xI", number, wait + length)
    return box(
        b"trak",
        # The rest of its header says how large and how loud it is.
        full_box(b"tkhd", header, body_at(track.description, b"tkhd")[-60:], flags=IS_ENABLED),
        box(b"edts", _table(b"elst", *np.array(edits).T, np.full(len(edits), NORMAL_SPEED))),
        box(
            b"mdia",
            full_box(b"mdhd", struct.pack(">16xIQH2x", track.timescale, ticks[-1], UNKNOWN_LANGUAGE), version=1),
            box(b"hdlr", body_at(media, b"hdlr")),
            box(b"minf", *kept, tables),
        ),
    )


def _table(kind: bytes, *columns: np.ndarray) -> bytes:
    return full_box(kind, struct.pack(">I", len(columns[0])), np.column_stack(columns).astype(">i4").tobytes())


def _runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How often each value is repeated, and the values."""
    firsts = np.flatnonzero(np.r_[True, np.diff(values) != 0])
    return np.diff(firsts, append=len(values)), values[firsts]
