"""Which samples of which segments make up a stretch of time. Where nothing was recorded, the stretch cuts."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from streamseek.recording.movie import Piece, Read, end_of
from streamseek.recording.segment_files import Segment
from streamseek.recording.tracks import TrackKind, Tracks


@dataclass
class Stretch:
    pieces: dict[TrackKind, list[Piece]] = field(default_factory=lambda: {"video": [], "sound": []})
    shown_from: float = 0.0
    seconds: float = 0.0


def stretch_of(segments: Iterable[tuple[Segment, Tracks, Read]], since: float, until: float) -> Stretch:
    """The segments have to be in order."""
    stretch = Stretch()
    heard_until = -np.inf
    for segment, tracks, read in segments:
        if not (video := tracks.get("video")):
            continue
        # Its first picture is at its date.
        to_date = segment.start - video.samples["seconds"][0]
        dates = video.samples["seconds"] + to_date
        keyframes = np.flatnonzero(video.samples["is_keyframe"] & (dates <= since))
        samples = video.samples[keyframes.max(initial=0) : dates.searchsorted(until)].copy()
        if not len(samples) or end_of(samples) + to_date <= since:
            continue
        start, end = float(samples["seconds"][0]), end_of(samples)
        shift = stretch.seconds - start
        if not stretch.pieces["video"]:
            stretch.shown_from = max(since - to_date - start, 0) + float(samples["delay"][0])
        samples["seconds"] += shift
        stretch.pieces["video"].append(Piece(video, samples, read))
        stretch.seconds = end + shift
        if sound := tracks.get("sound"):
            seconds = sound.samples["seconds"]
            # Sound runs a little ahead of or behind its pictures in a stream, and so past the ends of a file.
            is_wanted = (seconds + to_date >= since - 0.1) & (seconds + to_date < until + samples["delay"][0])
            if len(heard := sound.samples[is_wanted & (seconds + shift > heard_until)]):
                heard["seconds"] += shift
                heard_until = (heard["seconds"][-1] + end_of(heard)) / 2 if len(heard) > 1 else heard["seconds"][-1]
                stretch.pieces["sound"].append(Piece(sound, heard, read))
    return stretch
