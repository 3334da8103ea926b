"""The choice of space, memory and query form, as names and as the objects that they stand for."""

from collections.abc import Sequence
from functools import cached_property

from streamseek.common.errors import InvalidInput
from streamseek.common.user_files import read_list
from streamseek.config.settings import Method
from streamseek.models.concepts import ConceptScores, ConceptWords
from streamseek.models.hub import HubSpace
from streamseek.models.progress_bar import prepare_with_bar
from streamseek.models.siglip import Siglip
from streamseek.models.space import Space, TextEncoder
from streamseek.search.index import SceneIndex
from streamseek.search.memory.base import Memory
from streamseek.search.memory.registry import memory_of
from streamseek.search.queries.calibration import Calibration
from streamseek.search.queries.compiler import Compiler
from streamseek.search.queries.fitted_calibration import calibration_for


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
    def calibration(self) -> Calibration:
        return calibration_for(self.space.profile)

    @cached_property
    def compiler(self) -> Compiler:
        return self.compiler_for(self.text_encoder)

    @cached_property
    def text_encoder(self) -> TextEncoder:
        prepare_with_bar(self.space.models)
        return self.space.text_encoder()

    def compiler_for(self, encoder: TextEncoder) -> Compiler:
        return Compiler(self.space, encoder, self.calibration, self.method.query_form == "ambiguation", self._negatives)

    def compiler_with(self, ambiguation: bool, negatives: Sequence[str] = ()) -> Compiler:
        return Compiler(self.space, self.text_encoder, self.calibration, ambiguation, negatives)

    def index(self, memory: Memory | None = None) -> SceneIndex:
        return SceneIndex(memory or self.memory, self.space.profile, self.space.non_negative)


def space_of(method: Method) -> Space:
    space = _unfitted_space(method)
    if method.profile:
        space.profile = space.profile.fitted_in(method.profile, space.id)
    return space


def _unfitted_space(method: Method) -> Space:
    if method.space == "siglip":
        if method.words:
            raise InvalidInput("`words` only applies to the spaces `concepts` and `concept-scores`.")
        if method.model or method.device != "cpu":
            return HubSpace(method.model or Siglip.id, method.device)
        return Siglip()
    if method.model or method.device != "cpu":
        raise InvalidInput("`model` and `device` only apply to the default space.")
    return (ConceptWords if method.space == "concepts" else ConceptScores)(method.words)
