"""What can be said of a picture before any query, by how it fares against thousands of descriptions."""

import functools

import numpy as np

from streamseek.models.profile import CalibrationProfile, ModelProfile

NEAREST = 16  # descriptions that are kept of each picture. More changes little, and makes every score slower
EVIDENCE = np.dtype(
    [
        ("fit", np.float32),  # a soft maximum of their logits, which a query has to come close to
        ("nearest", np.uint16, NEAREST),
        ("shares", np.float16, NEAREST),  # the chance that each of those is the right one
    ]
)
SHARPNESS = 100.0  # logits for a cosine of 1: near the temperature of CLIP and of SigLIP
CLEAR_TOKENS = 4  # a box of this size has to fit as well as a poorly described region, and a smaller one better
BATCH = 512  # pictures at a time, which bounds the memory


def evidence_of(vectors: np.ndarray, profile: ModelProfile) -> np.ndarray:
    """A record of `EVIDENCE` for each row. Without a calibration they are blank."""
    evidence = np.zeros(len(vectors), EVIDENCE)
    if not profile.calibration:
        return evidence
    descriptions = description_vectors(profile.calibration)
    for start in range(0, len(vectors), BATCH):
        batch = evidence[start : start + BATCH]
        # For a few vectors, this order is over twice as fast.
        cosines = np.ascontiguousarray((descriptions @ vectors[start : start + BATCH].T).T)
        nearest = np.argpartition(cosines, -NEAREST, axis=1)[:, -NEAREST:]
        logits = SHARPNESS * np.take_along_axis(cosines, nearest, axis=1)
        highest = logits.max(axis=1)
        logits -= highest[:, None]
        weights = np.exp(logits)
        total = weights.sum(axis=1)
        batch["fit"] = highest + np.log(total)
        batch["nearest"] = nearest
        batch["shares"] = weights / total[:, None]
    return evidence


def with_doubt(evidence: np.ndarray, tokens: np.ndarray, profile: ModelProfile) -> np.ndarray:
    """Adds a rival, "something unclear", for boxes of so many tokens. Else a speck is whatever fits least badly."""
    assert profile.calibration
    poor_fit = profile.calibration.facts["poor_fit"]
    fit = evidence["fit"]
    rival = poor_fit - np.log(tokens / CLEAR_TOKENS)
    doubted = evidence.copy()
    doubted["fit"] = np.logaddexp(fit, rival)
    log_kept = fit - doubted["fit"]
    kept = np.exp(log_kept)[:, None]
    doubted["shares"] = evidence["shares"] * kept
    return doubted


@functools.lru_cache(4)
def description_vectors(calibration: CalibrationProfile) -> np.ndarray:
    return calibration.vectors("descriptions")
