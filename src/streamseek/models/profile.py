"""Every number that depends on the model. A distance is one minus the cosine between two pictures' vectors."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class GlanceProfile:
    """A look at a smaller picture, which is faster and less exact."""

    side: int  # in pixels
    distance: float  # between a glance and a careful look at one picture. That much is not taken for a change
    spread: float  # how much that distance varies from picture to picture
    cost: float  # of a careful look's time. A replay charges this; live, the time is measured


@dataclass(frozen=True)
class CalibrationProfile:
    """Each gain is log-odds for a unit: higher makes scores go from 0 to 1 over a shorter range."""

    statistics: Path  # of ordinary video, with the descriptions. `scripts/make_calibration.py` writes them
    sharpness: float  # of the softmax over descriptions: near the model's own temperature
    # Even odds lie at about this many standard deviations above ordinary video and at this cosine.
    # Lower gives more matches, and more false ones.
    even_deviations: float
    deviation_gain: float
    even_cosine: float
    cosine_gain: float
    rival_lead: float  # by how much other descriptions may fit better before a query stops matching
    thing_gain: float  # for the share of descriptions that imply an everyday thing
    even_likeness: float  # to an example picture. Lower matches looser resemblances
    likeness_gain: float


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


SIGLIP_PROFILE = ModelProfile(
    cut_distance=0.2,
    match_cosine=0.115,
    glance=GlanceProfile(side=144, distance=0.07, spread=0.025, cost=0.45),
    calibration=CalibrationProfile(
        statistics=Path(__file__).with_name("siglip_calibration.safetensors"),
        sharpness=100.0,
        even_deviations=3.62,
        deviation_gain=1.4,
        even_cosine=0.12,
        cosine_gain=45.0,
        rival_lead=0.02,
        thing_gain=1.2,
        even_likeness=0.55,
        likeness_gain=18.0,
    ),
)
OTHER_SIGLIP_PROFILE = ModelProfile(cut_distance=0.2, match_cosine=0.115)
CLIP_PROFILE = ModelProfile(cut_distance=0.2, match_cosine=0.27)
CONCEPT_WORDS_PROFILE = ModelProfile(cut_distance=0.25, match_cosine=0.72)
CONCEPT_SCORES_PROFILE = ModelProfile(cut_distance=0.95, match_cosine=0.04)
