"""From what a user has judged to the vectors that a watch learns from."""

from collections.abc import Callable

import numpy as np

from streamseek.alerts.verdicts import JudgedPicture
from streamseek.analysers.parts import FINE_REGIONS, REGIONS
from streamseek.ingest.pictures import Box, model_picture, read_picture
from streamseek.models.space import Space
from streamseek.search.queries.scenes import Kind
from streamseek.search.queries.teaching import Example

EncodeParts = Callable[[np.ndarray, list[Box]], np.ndarray]


def example_in(picture: JudgedPicture, space: Space, encode: EncodeParts, box_alone: bool) -> Example:
    """Every way in which a later look may see this picture: carefully or at a glance, whole or in parts."""
    image = read_picture(picture.content)
    subject = {Kind.SUBJECT: [picture.box]} if picture.box and space.finds_parts else {}
    regions = {Kind.REGION: REGIONS, Kind.SCENERY: FINE_REGIONS} if space.finds_parts else {}
    looks = [(space.picture_side, Kind.VIEW, subject | regions)]
    if glance := space.profile.glance:
        looks.append((glance.side, Kind.LONE_VIEW, subject))
    examples = []
    for side, whole, parts in looks:
        vectors = encode(model_picture(image, side), [box for boxes in parts.values() for box in boxes])
        kinds = np.array([whole, *(kind for kind, boxes in parts.items() for _ in boxes)], np.uint8)
        wanted = (kinds == Kind.SUBJECT) | (not (box_alone and subject))
        examples.append(Example(vectors[wanted], kinds[wanted]))
    return Example.joined(examples)
