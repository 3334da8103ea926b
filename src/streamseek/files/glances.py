"""Glances between a quiet camera's careful looks, where they lose least: at large subjects that move."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image

from streamseek.analysers.part_finder import Plan
from streamseek.analysers.subjects.backdrop import Backdrop
from streamseek.analysers.subjects.subject import area
from streamseek.ingest.pictures import model_picture

CAREFUL_SECONDS = 6.0  # between careful looks at such subjects
LEAST_AREA = 0.02  # of the view. A smaller subject covers hardly a token of a glance
SCENERY_SIDE = 144  # of the pictures that are compared


class Glances:
    """For one file. Call `cheapened` and `with_scenery` in the order of the looks."""

    def __init__(self, side: int) -> None:
        self._side = side
        self._careful_at = -math.inf
        self._backdrop: Backdrop | None = None

    def cheapened(self, plan: Plan) -> Plan:
        moving = [subject for subject in plan.subjects if subject.changed_at == plan.seconds]
        is_large = all(area(subject.box) >= LEAST_AREA for subject in moving)
        if not (plan.is_settled and moving and is_large and plan.seconds - self._careful_at < CAREFUL_SECONDS):
            self._careful_at = plan.seconds
            return plan
        pictures = [model_picture(Image.fromarray(plan.pictures[0]), self._side), *plan.pictures[1:]]
        boxes = [[subject.box for subject in plan.subjects], *plan.boxes[1:]]
        return replace(plan, pictures=pictures, boxes=boxes, is_careful=False)

    def with_scenery(self, plan: Plan, parts: np.ndarray) -> np.ndarray:
        """A glance has no regions, so it gets those of the last careful look that still hold."""
        if not plan.is_settled:
            return parts
        pixels = model_picture(Image.fromarray(plan.pictures[0]), SCENERY_SIDE).transpose(2, 0, 1)
        subjects = [subject.box for subject in plan.subjects]
        if plan.is_careful:
            self._backdrop = Backdrop(pixels, subjects, plan.boxes[0][len(subjects) :], parts[len(subjects) :])
        elif self._backdrop:
            return np.concatenate([parts, self._backdrop.unchanged(pixels, subjects)], dtype=parts.dtype)
        return parts
