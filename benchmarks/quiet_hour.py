"""An hour from a quiet camera, joined from a short clip's empty stretch and its happenings."""

import itertools
from typing import NamedTuple

from support import ffmpeg

H264 = ("-c:v", "libx264", "-preset", "veryfast", "-g", 50, "-sc_threshold", 0, "-pix_fmt", "yuv420p")


class Camera(NamedTuple):
    """Stretches are a start and an end in whole seconds."""

    video: str
    query: str
    empty: tuple[int, int]
    happenings: list[tuple[int, int]]


CAMERAS = {
    "path": Camera("cameras/pedestrians.mp4", "a person", (0, 8), [(8, 26), (26, 36)]),
    "car park": Camera("fixed_camera/car-detection.mp4", "a car", (0, 3), [(3, 11), (12, 22), (22, 30)]),
    "room": Camera(
        "fixed_camera/one-by-one-person-detection.mp4",
        "a person",
        (0, 4),
        [(4, 22), (22, 48), (48, 72), (72, 90), (90, 122), (122, 138)],
    ),
}


def build(camera, data, video, seconds=3600, count=12, encoding=H264):
    """Writes the video, and returns the start and end of each happening in it."""

    def piece(start, end, filters="null"):
        path = video.with_stem(f"{video.stem}-{start}")
        graph = f"fps=25,trim={start}:{end},setpts=PTS-STARTPTS,scale=640:360,{filters}"
        ffmpeg("-i", data / camera.video, "-filter_complex", graph, "-r", 25, *encoding, path)
        return path

    empty = piece(*camera.empty, "split[on][back];[back]reverse[back];[on][back]concat")
    empty_seconds = 2 * (camera.empty[1] - camera.empty[0])
    happenings = itertools.cycle([(piece(start, end), end - start) for start, end in camera.happenings])
    pieces, spans = [], []
    at = 0
    while at < seconds:
        is_due = len(spans) < count and at >= (len(spans) + 0.5) * seconds / count
        path, length = next(happenings) if is_due else (empty, empty_seconds)
        pieces.append(f"file '{path.name}'\nduration {length}\n")
        spans += [(at, at + length)] * is_due
        at += length
    video.with_suffix(".txt").write_text("".join(pieces))
    ffmpeg("-f", "concat", "-safe", 0, "-i", video.with_suffix(".txt"), "-c", "copy", video)
    return spans
