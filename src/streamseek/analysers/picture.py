"""The picture encoder: what a view shows, as a vector in the space of the queries."""

from collections.abc import Sequence

from streamseek.analysers.base import Analyser, Look
from streamseek.analysers.observation import Observation, Quality
from streamseek.ingest.pictures import model_picture
from streamseek.models.descriptions import things_in
from streamseek.models.space import Space


class PictureAnalyser(Analyser):
    """Gives one observation for each look, in their order. The look policy sets its pace by these."""

    name = "picture"

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self.encoder = space.image_encoder()

    def analyse(self, looks: Sequence[Look]) -> list[Observation]:
        vectors = self.encoder.encode([model_picture(look.picture, self._side(look)) for look in looks])
        # Worked out here to spare an engine that has many workers.
        things = things_in(vectors, self.space.profile)
        return [look.observed(vector=vector, things=own) for look, vector, own in zip(looks, vectors, things)]

    def _side(self, look: Look) -> int:
        glance = self.space.profile.glance
        return glance.side if glance and look.about.quality is Quality.GLANCE else self.space.picture_side
