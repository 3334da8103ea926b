"""From a caller's words, pictures and filters to something that can be asked of the table."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np
from PIL import Image

from streamseek.engine.layout import Selection
from streamseek.engine.supervisor import Supervisor
from streamseek.engine.table import Table
from streamseek.engine.throttle import Throttle, ThrottledEncoder
from streamseek.errors import InvalidInput, NotFound
from streamseek.methods import Pipeline
from streamseek.queries.probes import Probe
from streamseek.queries.query import Query
from streamseek.sources.pictures import EXAMPLE_SIDE, Picture, as_rgb, jpeg, model_picture, read_picture
from streamseek.text import several
from streamseek.user_files import read_bytes

ImageInput = Picture | bytes | str | os.PathLike[str]
KEPT_EXAMPLES = 256
FILTERS = ("streams", "tags", "zones")


class Criteria(TypedDict, total=False):
    """What every search, follow and history call takes beside the words."""

    description: str | None  # the same thing in more words
    exclude: Iterable[str]
    image: ImageInput | None  # an example: an array, a PIL image, a file or its bytes
    example: str | None  # the same, by the id that `add_example` gave
    like: str | None  # the same, from what this stream shows now
    streams: Iterable[str]
    tags: Iterable[str]
    zones: Iterable[str]


@dataclass(frozen=True)
class Question:
    probe: Probe
    selection: Selection


def refuse_unknown(options: Iterable[str], known: Collection[str]) -> None:
    if unknown := set(options).difference(known):
        raise InvalidInput(f"There is no option {min(unknown)!r}. There are: {', '.join(known)}.")


def selection_of(streams: Iterable[str] = (), tags: Iterable[str] = (), zones: Iterable[str] = ()) -> Selection:
    lower_tags = frozenset(tag.lower() for tag in several(tags, "tags"))
    return Selection(frozenset(several(streams, "streams")), lower_tags, frozenset(several(zones, "zones")))


class Questions:
    def __init__(self, pipeline: Pipeline, table: Table, supervisor: Supervisor, throttle: Throttle) -> None:
        self._side, self._table, self._supervisor = pipeline.space.picture_side, table, supervisor
        self._throttle, self._lock = throttle, threading.Lock()
        self._examples: OrderedDict[str, tuple[bytes, np.ndarray]] = OrderedDict()
        with throttle.turn():
            encoder = pipeline.text_encoder
        self._compiler = pipeline.compiler_for(ThrottledEncoder(encoder, throttle))

    def ask(self, text: str | None, criteria: Criteria) -> Question:
        refuse_unknown(criteria, Criteria.__annotations__)
        example, like = self._example_id(criteria), criteria.get("like")
        vector = self._table.vector(like) if like else self._example(example)[1] if example else None
        excluded = several(criteria.get("exclude"), "exclude")
        as_bytes = None if vector is None else vector.astype(np.float32).tobytes()
        probe = self._compiler.compile(Query(text, criteria.get("description"), excluded, as_bytes))
        return Question(probe, selection_of(*(criteria.get(name, ()) for name in FILTERS)))  # type: ignore[arg-type]

    def example_picture(self, criteria: Criteria) -> bytes | None:
        """As a JPEG, which means the same in any space."""
        example = self._example_id(criteria)
        if like := criteria.get("like"):
            return self._supervisor.picture(self._table.named(like), EXAMPLE_SIDE)
        return self._example(example)[0] if example else None

    def add_example(self, image: ImageInput) -> str:
        if isinstance(image, str | os.PathLike):
            image = read_bytes(Path(image))
        content = image if isinstance(image, bytes) else as_rgb(image)
        id = hashlib.sha256(content).hexdigest()[:24]  # type: ignore[arg-type]
        if id not in self._examples:
            with self._throttle.turn():
                picture = read_picture(content) if isinstance(content, bytes) else Image.fromarray(content)
                picture.thumbnail((EXAMPLE_SIDE, EXAMPLE_SIDE))
                entry = jpeg(picture), self._supervisor.worker.encode(model_picture(picture, self._side))
            with self._lock:
                self._examples[id] = entry
                if len(self._examples) > KEPT_EXAMPLES:
                    self._examples.popitem(last=False)
        return id

    def _example_id(self, criteria: Criteria) -> str | None:
        if sum(criteria.get(name) is not None for name in ("image", "example", "like")) > 1:
            raise InvalidInput("Give one example only: an image, or a stream to be like.")
        if not all(isinstance(criteria.get(name), str | None) for name in ("example", "like")):
            raise InvalidInput("`like` takes a stream's name, and `example` an id. A picture is given as `image`.")
        return criteria.get("example") if (image := criteria.get("image")) is None else self.add_example(image)

    def _example(self, id: str) -> tuple[bytes, np.ndarray]:
        with self._lock:
            if id not in self._examples:
                raise NotFound("That example picture is no longer held. Add it again.")
            self._examples.move_to_end(id)
            return self._examples[id]
