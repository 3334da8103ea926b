"""What a source of words is given, and what it must do."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import ClassVar

from PIL import Image

from streamseek.common.errors import MissingExtra
from streamseek.config.choices import SpeechModel
from streamseek.ingest.packet_buffer import PacketBuffer
from streamseek.ingest.pictures import WHOLE, Box

LONGEST_TEXT = 1000
# A broadcaster's text must not steer a terminal, or turn round what is printed beside it.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass
class Words:
    text: str
    start: float
    end: float
    track: int = 0  # the words of one follow on from each other, and the same words again prolong them
    box: Box = WHOLE

    def __post_init__(self) -> None:
        self.text = " ".join(UNPRINTABLE.sub(" ", self.text).split())[:LONGEST_TEXT]


@dataclass(frozen=True)
class Programme:
    """A live stream, or a file that is being played through."""

    packets: PacketBuffer
    picture: Callable[[int], Image.Image | None]  # the newest frame, with at most so many pixels on a side


class TextAnalyser(ABC):
    """One is made for each stream that asks for it. Times are on the clock of the packets' `arrival`."""

    name: ClassVar[str]
    title: ClassVar[str]  # at the start of a sentence
    packages: ClassVar[tuple[str, ...]] = ()  # that the extra of its name brings
    needs_sound: ClassVar[bool] = False
    needs_pictures: ClassVar[bool] = False
    turn_seconds: ClassVar[float] = 0.5  # between calls of `read`
    niceness: ClassVar[int] = 0  # if above 0, it also waits while the picture search is short of time

    def __init__(self, programme: Programme, speech_model: SpeechModel) -> None:
        self.programme = programme

    @classmethod
    def require_installed(cls) -> None:
        if not all(map(find_spec, cls.packages)):
            raise MissingExtra(cls.title, cls.name)

    @abstractmethod
    def read(self, now: float, is_last: bool = False) -> list[Words]:
        """What is new. With `is_last`, nothing is held back for what might follow."""
