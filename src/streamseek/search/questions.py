"""From a caller's words, pictures and filters to something that views can be scored for."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from PIL import Image

from streamseek.common.errors import InvalidInput, NotFound
from streamseek.common.text import several
from streamseek.common.user_files import read_bytes
from streamseek.ingest.pictures import EXAMPLE_SIDE, Picture, as_rgb, jpeg, model_picture, read_picture
from streamseek.search.live import LiveScores
from streamseek.search.pipeline import Pipeline
from streamseek.search.queries.compiler import Compiler
from streamseek.search.queries.probes import Probe
from streamseek.search.queries.query import Query
from streamseek.search.queries.throttle import Throttle, ThrottledEncoder
from streamseek.streams.frames import Frames
from streamseek.streams.layout import Selection, selection_of
from streamseek.worker.supervisor import Supervisor

ImageInput = Picture | bytes | str | os.PathLike[str]
KEPT_EXAMPLES = 256  # an older one has to be added again
EXAMPLE_OPTIONS = ("image", "example", "like")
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
    like: str | None = None  # the stream that is its example


def refuse_unknown(options: Iterable[str], known: Collection[str]) -> None:
    if unknown := set(options).difference(known):
        raise InvalidInput(f"There is no option {min(unknown)!r}. There are: {', '.join(known)}.")


class Questions:
    """`require_ready` raises until the model can be used, which includes `load`."""

    def __init__(
        self,
        pipeline: Pipeline,
        live: LiveScores,
        frames: Frames,
        supervisor: Supervisor,
        require_ready: Callable[[], None],
    ) -> None:
        self._pipeline = pipeline
        self._live = live
        self._frames = frames
        self._supervisor = supervisor
        self._require_ready = require_ready
        self._throttle = Throttle()
        self._lock = threading.Lock()
        self._examples: OrderedDict[str, tuple[bytes, np.ndarray]] = OrderedDict()
        self._compiler: Compiler | None = None

    def load(self) -> None:
        with self._throttle.turn():
            encoder = self._pipeline.text_encoder
        self._compiler = self._pipeline.compiler_for(ThrottledEncoder(encoder, self._throttle))

    def close(self) -> None:
        self._throttle.close()

    def ask(self, text: str | None, criteria: Criteria) -> Question:
        self._require_ready()
        assert self._compiler
        refuse_unknown(criteria, Criteria.__annotations__)
        example = self._example_id(criteria)
        like = criteria.get("like")
        vector = self._live.vector(like) if like else self._example(example)[1] if example else None
        excluded = several(criteria.get("exclude"), "exclude")
        as_bytes = None if vector is None else vector.astype(np.float32).tobytes()
        probe = self._compiler.compile(Query(text, criteria.get("description"), excluded, as_bytes))
        filters: dict[str, Any] = {name: criteria.get(name, ()) for name in FILTERS}
        return Question(probe, selection_of(**filters), like)

    def example_picture(self, criteria: Criteria) -> bytes | None:
        """As a JPEG, which means the same in any space."""
        example = self._example_id(criteria)
        if like := criteria.get("like"):
            return self._frames.picture(like, EXAMPLE_SIDE)
        return self._example(example)[0] if example else None

    def add_example(self, image: ImageInput) -> str:
        self._require_ready()
        if isinstance(image, str | os.PathLike):
            image = read_bytes(Path(image))
        content = image if isinstance(image, bytes) else as_rgb(image)
        id = hashlib.sha256(content).hexdigest()[:24]
        if id not in self._examples:
            with self._throttle.turn():
                picture = read_picture(content) if isinstance(content, bytes) else Image.fromarray(content)
                picture.thumbnail((EXAMPLE_SIDE, EXAMPLE_SIDE))
                vector = self._supervisor.worker.encode_parts(
                    model_picture(picture, self._pipeline.space.picture_side), []
                )[0]
                entry = jpeg(picture), vector
            with self._lock:
                self._examples[id] = entry
                if len(self._examples) > KEPT_EXAMPLES:
                    self._examples.popitem(last=False)
        return id

    def _example_id(self, criteria: Criteria) -> str | None:
        if sum(criteria.get(name) is not None for name in EXAMPLE_OPTIONS) > 1:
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
