"""Made-up vectors and observations."""

import numpy as np

from streamseek.analysers.observation import Observation, Observations, Quality
from streamseek.analysers.parts import part_type
from streamseek.common.arrays import unit
from streamseek.ingest.pictures import WHOLE
from streamseek.models.descriptions import evidence_of
from streamseek.search.queries.probes import Phrase, Probe
from streamseek.search.queries.scenes import Scenes


def noisy(vector, count, noise, seed=0):
    return unit(vector + np.random.default_rng(seed).normal(0, noise, (count, len(vector)))).astype(np.float32)


def subjects(*vectors, width=768):
    parts = np.zeros(len(vectors), part_type(width))
    parts["subject"] = range(len(vectors))
    parts["box"] = (0.25, 0.25, 0.5, 0.75)
    parts["vector"] = np.reshape(vectors, (-1, width))
    return parts


def observed(vector, seconds, quality=Quality.CAREFUL, parts=None):
    """One look at a stream's whole frame."""
    parts = subjects(width=len(vector)) if parts is None else parts
    record = Observation(0, 0, int(1000 * seconds), seconds, WHOLE, quality, vector=vector, parts=parts)
    return Observations.of("picture", [record])


def probe_of(term):
    return Probe(((Phrase(term),),))


def scenes_of(vectors, profile, parts=()):
    return Scenes.of(vectors, evidence_of(vectors, profile), parts)
