"""The choice of space, memory and query form, as names and as the objects that they stand for."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from streamseek.errors import InvalidInput
from streamseek.memory.base import Memory
from streamseek.memory.frame import CurrentFrame
from streamseek.memory.future import FutureMemory
from streamseek.memory.pooling import MaxOfAll, MeanOfAll, WindowMax, WindowMean
from streamseek.memory.scene import SceneMean
from streamseek.memory.welling import Welling
from streamseek.queries.calibration import judge_for
from streamseek.queries.compiler import Compiler
from streamseek.queries.judge import Judge
from streamseek.retrieval.board import Board
from streamseek.settings import Method
from streamseek.spaces.base import Space, TextEncoder
from streamseek.spaces.concepts import ConceptScores, ConceptWords
from streamseek.spaces.hub import HubSpace
from streamseek.spaces.progress_bar import prepare_with_bar
from streamseek.spaces.siglip import Siglip
from streamseek.user_files import read_list

SHIPPED_WEIGHTS = Path(__file__).parent / "memory" / "weights"


class Pipeline:
    """Everything that the live engine, the file commands and the evaluation have in common."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.space = space_of(method)
        self.memory = memory_of(method, self.space)
        if method.negatives and method.query_form != "ambiguation":
            raise InvalidInput("`negatives` only applies to the query form `ambiguation`.")
        self._negatives = read_list(method.negatives) if method.negatives else []

    @cached_property
    def judge(self) -> Judge:
        return judge_for(self.space)

    @cached_property
    def compiler(self) -> Compiler:
        return self.compiler_for(self.text_encoder)

    @cached_property
    def text_encoder(self) -> TextEncoder:
        prepare_with_bar(self.space)
        return self.space.text_encoder()

    def compiler_for(self, encoder: TextEncoder) -> Compiler:
        return Compiler(self.space, encoder, self.judge, self.method.query_form == "ambiguation", self._negatives)

    def compiler_with(self, ambiguation: bool, negatives: Sequence[str] = ()) -> Compiler:
        return Compiler(self.space, self.text_encoder, self.judge, ambiguation, negatives)

    def board(self, memory: Memory | None = None) -> Board:
        return Board(memory or self.memory, self.judge, self.space.non_negative)


def space_of(method: Method) -> Space:
    if method.space == "siglip":
        if method.words:
            raise InvalidInput("`words` only applies to the spaces `concepts` and `concept-scores`.")
        if method.model or method.device != "cpu":
            return HubSpace(method.model or Siglip.id, method.device)
        return Siglip()
    if method.model or method.device != "cpu":
        raise InvalidInput("`model` and `device` only apply to the default space.")
    return (ConceptWords if method.space == "concepts" else ConceptScores)(method.words)


def memory_of(method: Method, space: Space) -> Memory:
    if method.memory == "future":
        weights = method.weights or SHIPPED_WEIGHTS / f"{method.space}.safetensors"
        if not method.weights and (method.words or not weights.exists()):
            raise InvalidInput("No weights ship for this space. Make some with `streamseek train` and set `weights`.")
        return FutureMemory.load(weights, space.id)
    if method.weights:
        raise InvalidInput("`weights` only applies to the memory `future`.")
    span = () if method.memory_seconds is None else (method.memory_seconds,)
    return {
        "scene": SceneMean(*span, cut_distance=space.cut_distance),  # type: ignore[misc]
        "frame": CurrentFrame(),
        "mean": MeanOfAll(),
        "max": MaxOfAll(),
        "window-mean": WindowMean(*span),
        "window-max": WindowMax(*span),
        "welling": Welling(*span),
    }[method.memory]
