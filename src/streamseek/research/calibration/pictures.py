"""Folders of pictures and clips, with what people have said about each."""

import gzip
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import Image

from streamseek.common.errors import InvalidInput
from streamseek.common.user_files import MAX_BYTES, as_text, read_bytes
from streamseek.ingest.files import STILL_SUFFIXES, duration_seconds, read_frames
from streamseek.ingest.pictures import EXAMPLE_SIDE, Scaler, read_picture

CAPTION_FILES = ("captions.json", "captions.json.gz")


@dataclass(frozen=True)
class Described:
    file: Path | zipfile.Path
    captions: list[str]

    def picture(self) -> Image.Image:
        """Of a clip, its middle frame."""
        if isinstance(self.file, zipfile.Path) or self.file.suffix.lower() in STILL_SUFFIXES:
            return read_picture(self.file.read_bytes())
        middle = duration_seconds(self.file) / 2
        for seconds, frame in read_frames(self.file):
            if seconds >= middle:
                return Scaler().fitted(frame, EXAMPLE_SIDE)
        raise InvalidInput("It has no middle frame.")


def described_in(folders: Sequence[Path]) -> tuple[list[Described], list[str]]:
    """Also the names that have captions and no file. A file may be in any of the folders, or in a zip file there."""
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise InvalidInput(f"{missing[0]} is not a folder. Give the one that holds {CAPTION_FILES[0]}.")
    paths = [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]
    if not (tables := [path for path in paths if path.name.lower() in CAPTION_FILES]):
        raise InvalidInput(f"There is no {CAPTION_FILES[0]} in {', '.join(map(str, folders))}")
    files: dict[str, list[Path | zipfile.Path]] = {}
    for path in paths:
        for file in _members(path) if path.suffix.lower() == ".zip" else [path]:
            files.setdefault(file.name.lower(), []).append(file)
    found = []
    absent = []
    for name, captions in (entry for table in tables for entry in _captions_in(table).items()):
        wanted = PurePosixPath(name.strip().replace("\\", "/").lower())
        named = [
            file for file in files.get(wanted.name, []) if f"{file}".replace("\\", "/").lower().endswith(f"{wanted}")
        ]
        if len(named) > 1:
            raise InvalidInput(f"{name!r} could be {named[0]} or {named[1]}. Give its folder as well.")
        found += [Described(file, captions) for file in named]
        absent += [name] * (not named)
    return found, absent


def _members(archive: Path) -> list[zipfile.Path]:
    try:
        opened = zipfile.ZipFile(archive)
    except zipfile.BadZipFile:
        raise InvalidInput(f"{archive} is not a whole zip file.") from None
    return [zipfile.Path(opened, name) for name in opened.namelist()]


def _captions_in(path: Path) -> dict[str, list[str]]:
    try:
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as file:
                content = file.read(MAX_BYTES)
        else:
            content = read_bytes(path)
        table: Any = json.loads(as_text(content, str(path)))
    except (OSError, EOFError, zlib.error, json.JSONDecodeError) as error:
        raise InvalidInput(f"Cannot read {path}: {error}") from None
    entries = table.items() if isinstance(table, dict) else [("", None)]
    captions = {name: [own] if isinstance(own, str) else own for name, own in entries}
    if not all(isinstance(own, list) and all(isinstance(each, str) for each in own) for own in captions.values()):
        raise InvalidInput(f'{path} must map each file to its captions: {{"dog.jpg": ["A dog runs on a beach"]}}')
    return {name: own for name, own in captions.items() if own}
