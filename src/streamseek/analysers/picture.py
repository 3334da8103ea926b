"""The picture encoder: what a view and its parts show, as vectors in the space of the queries."""

from collections.abc import Iterable, Sequence

from streamseek.analysers.base import Analyser, Look
from streamseek.analysers.observation import Observation, Quality
from streamseek.analysers.part_finder import PartFinder, Plan, encode_plans
from streamseek.models.space import Space


class PictureAnalyser(Analyser):
    """Gives one observation for each look, in their order. The look policy sets its pace by these."""

    name = "picture"

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self.encoder = space.image_encoder()
        self._finders: dict[int, PartFinder] = {}  # by view

    def analyse(self, looks: Sequence[Look]) -> list[Observation]:
        finders = [self._finders.get(look.about.view) or PartFinder(self.space) for look in looks]
        self._finders.update((look.about.view, finder) for look, finder in zip(looks, finders))
        plans = [*map(self._plan, looks, finders)]
        return [
            look.observed(vector=encoded[0][0], parts=finder.parts(plan, encoded))
            for look, finder, plan, encoded in zip(looks, finders, plans, encode_plans(self.encoder, plans))
        ]

    def forget(self, views: Iterable[int]) -> None:
        for view in views:
            self._finders.pop(view, None)

    def _plan(self, look: Look, finder: PartFinder) -> Plan:
        glance = self.space.profile.glance
        side = glance.side if glance and look.about.quality is Quality.GLANCE else self.space.picture_side
        return finder.plan(look.picture, look.about.box, look.about.seconds, side, look.source)
