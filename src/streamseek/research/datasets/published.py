"""The layouts of public data sets."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from streamseek.common.errors import InvalidInput
from streamseek.common.user_files import read_list, read_text
from streamseek.ingest.files import videos_in
from streamseek.research.datasets.dataset import Annotation
from streamseek.research.datasets.tables import seconds

SUBSETS = {"val": "validation", "training": "train", "testing": "test"}


def as_words(name: str) -> str:
    """`GolfSwing` and `golf_swing` are both the query "golf swing"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).lower()


def class_folders(folder: Path) -> Iterator[Annotation]:
    for video in videos_in(folder):
        relative = video.relative_to(folder)
        if len(relative.parts) > 1:
            yield Annotation(relative.as_posix(), as_words(relative.parts[0]))


def ucf_sports(listing: Path) -> Iterator[Annotation]:
    """Lines of `class/Folder/number`, which the split files count from one."""
    numbers = {name: read_text(listing.with_name(f"{name}_split.txt")).split() for name in ("train", "test")}
    for number, line in enumerate(read_list(listing), 1):
        label, _, video = line.partition("/")
        subset = next((name for name, members in numbers.items() if str(number) in members), None)
        yield Annotation(video, as_words(label), subset=subset)


def json_labels(path: Path) -> list[Annotation]:
    """ActivityNet's database, or `{"video": ["caption", ...]}`."""
    try:
        content = json.loads(read_text(path))
        if "database" not in content:
            if not all(isinstance(texts, list) for texts in content.values()):
                raise TypeError("each video needs a list of captions")
            return [Annotation(video, text.strip()) for video, texts in content.items() for text in texts]
        return [
            Annotation(
                video,
                note["label"],
                float(note["segment"][0]),
                float(note["segment"][1]),
                subset=_subset(about["subset"]),
            )
            for video, about in content["database"].items()
            for note in about["annotations"]
        ]
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise InvalidInput(f"{path} is neither ActivityNet's JSON nor a table of captions: {error!r}") from None


def thumos(files: list[Path]) -> Iterator[Annotation]:
    """`Class_subset.txt` holds lines of `video start end`. The class `Ambiguous` is left out of the scoring."""
    for path in files:
        name, _, subset = path.stem.rpartition("_")
        label = None if name.lower() == "ambiguous" else as_words(name)
        for place, (video, start, end) in _fields(path, None, 3):
            yield Annotation(video, label, seconds(start, place), seconds(end, place), subset=_subset(subset))


def tvseries(files: list[Path]) -> Iterator[Annotation]:
    """`GT-subset.txt` holds tab-separated lines that start with `episode class start end`."""
    for path in files:
        for place, (video, label, start, end) in _fields(path, "\t", 4):
            yield Annotation(video, label, seconds(start, place), seconds(end, place), subset=_subset(path.stem[3:]))


def _subset(name: str) -> str:
    return SUBSETS.get(name.lower(), name.lower())


def _fields(path: Path, separator: str | None, count: int) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip():
            if len(fields := line.split(separator)) < count:
                raise InvalidInput(f"{path}, line {number}: expected {count} fields.")
            yield f"{path}, line {number}", [field.strip() for field in fields[:count]]
