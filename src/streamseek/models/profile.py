"""Every number that depends on the model. A distance is one minus the cosine between two pictures' vectors."""

import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np

from streamseek.common.arrays import packed, unpacked
from streamseek.common.errors import InvalidInput
from streamseek.common.user_files import read_bytes

FORMAT = 1  # of a fitted profile's file
ORDINARY = ("views", "regions")


@dataclass(frozen=True)
class GlanceProfile:
    """A look at a smaller picture, which is faster and less exact."""

    side: int  # in pixels
    hurried_side: int  # the same while cuts come faster than glances can
    distance: float  # between a glance and a careful look at one picture. That much is not taken for a change
    spread: float  # how much that distance varies from picture to picture
    cost: float  # of a careful look's time. A replay charges this; live, the time is measured


@dataclass(frozen=True)
class CalibrationProfile:
    """What `streamseek calibrate` fits. It holds the file's content, so it can travel to any worker."""

    content: bytes = field(repr=False)

    @classmethod
    def of(cls, facts: Mapping[str, Any], vectors: Mapping[str, np.ndarray]) -> Self:
        file = io.BytesIO()
        tables: dict[str, Any] = {name: packed(table) for name, table in vectors.items()}
        for name in ORDINARY:  # only their spread matters, and coarser codes compress better
            tables[name] = (np.rint(tables[name] / 4).clip(-31, 31) * 4).astype(np.int8)
        np.savez_compressed(file, facts=np.array(json.dumps({"format": FORMAT, **facts}).encode()), **tables)
        return cls(file.getvalue())

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The `space`, the `descriptions`, the features' `weights`, the `poor_fit` and the `distance_scale`."""
        return json.loads(np.load(io.BytesIO(self.content))["facts"].item())

    @cached_property
    def digest(self) -> int:
        """Evidence is only of use with the descriptions that it was made from."""
        return zlib.crc32(self.content)

    def vectors(self, name: str) -> np.ndarray:
        """Of the `descriptions`, of the `colours`, or of ordinary `views` or `regions`."""
        return unpacked(np.load(io.BytesIO(self.content))[name])


@dataclass(frozen=True)
class ModelProfile:
    cut_distance: float  # separates two scenes from two looks at one. Lower restarts memories and moments sooner
    match_cosine: float  # where a picture starts to show a query, if there is no calibration
    notable_distance: float = 0.04  # looks that differ by more come closer together, and by less, further apart
    large_distance: float = 0.1  # a look that differs by more gets a second one to confirm it
    noise_distance: float = 0.015  # an error of prediction that is never unusual
    glance: GlanceProfile | None = None
    calibration: CalibrationProfile | None = None

    @property
    def glance_distance(self) -> float:
        return self.glance.distance if self.glance else 0.0

    @property
    def glance_spread(self) -> float:
        return self.glance.spread if self.glance else 0.0

    def fitted_in(self, path: Path, space_id: str) -> Self:
        """This profile, with what `streamseek calibrate` wrote to that file."""
        calibration = CalibrationProfile(read_bytes(path))
        try:
            format, space, scale = (calibration.facts[name] for name in ("format", "space", "distance_scale"))
        except OSError, ValueError, LookupError, EOFError, BadZipFile, zlib.error:
            raise InvalidInput(f"{path} is not a profile that `streamseek calibrate` wrote.") from None
        if format > FORMAT:
            raise InvalidInput(f"{path} is from a newer streamseek.")
        if space != space_id:
            raise InvalidInput(f"{path} was fitted for {space}, not for {space_id}.")
        distances = {name: scale * getattr(SIGLIP_PROFILE, name) for name in SCALED_DISTANCES}
        return replace(self, calibration=calibration, **distances)


SCALED_DISTANCES = ("cut_distance", "notable_distance", "large_distance", "noise_distance")
SIGLIP_CALIBRATION = Path(__file__).with_name("siglip_profile.npz")
SIGLIP_PROFILE = ModelProfile(
    cut_distance=0.2,
    match_cosine=0.115,
    glance=GlanceProfile(side=144, hurried_side=128, distance=0.07, spread=0.025, cost=0.45),
    calibration=CalibrationProfile(SIGLIP_CALIBRATION.read_bytes()),
)
OTHER_SIGLIP_PROFILE = ModelProfile(cut_distance=0.2, match_cosine=0.115)
CLIP_PROFILE = ModelProfile(cut_distance=0.2, match_cosine=0.27)
CONCEPT_WORDS_PROFILE = ModelProfile(cut_distance=0.25, match_cosine=0.72)
CONCEPT_SCORES_PROFILE = ModelProfile(cut_distance=0.95, match_cosine=0.04)
