"""Made-up vectors and observations."""

import numpy as np

from streamseek.analysers.observation import Observation, Observations, Quality
from streamseek.common.arrays import unit
from streamseek.ingest.pictures import WHOLE


def noisy(vector, count, noise, seed=0):
    return unit(vector + np.random.default_rng(seed).normal(0, noise, (count, len(vector)))).astype(np.float32)


def observed(vector, seconds, quality=Quality.CAREFUL, things=()):
    """One look at a stream's whole frame."""
    record = Observation(0, 0, int(1000 * seconds), seconds, WHOLE, quality, vector=vector, things=np.array(things))
    return Observations.of("picture", [record])
