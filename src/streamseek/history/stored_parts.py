"""The few parts of a view that a moment keeps, as bytes."""

import functools

import numpy as np

from streamseek.analysers.parts import is_subject, part_type
from streamseek.analysers.subjects.subject import Origin
from streamseek.common.arrays import packed, unpacked
from streamseek.ingest.pictures import WHOLE, Box
from streamseek.models.descriptions import EVIDENCE, SHARPNESS

MOST_PARTS = 4  # each takes a byte for each coordinate. More finds more side subjects again
REST_SECONDS = 3.0  # of calm, from which a subject rests
LIKENESS_COST = 0.25  # what a region loses for being like a part that is kept, against how well it is described
# The evidence is only of use with the calibration that has this digest.
HEADER = np.dtype([("digest", "<u4"), ("view", "<f4", 4), ("evidence", EVIDENCE.newbyteorder("<"))])
FACTS = {
    "subject": "<i4",
    "origin": "u1",
    "stands_out": "?",
    "calm_seconds": "<f4",
    "box": ("<f4", 4),
    "evidence": EVIDENCE.newbyteorder("<"),
}


@functools.cache
def _record_type(width: int) -> np.dtype:
    return np.dtype([*FACTS.items(), ("vector", "i1", width)])


def is_resting(parts: np.ndarray) -> np.ndarray:
    return is_subject(parts) & (parts["origin"] != Origin.UNKNOWN) & (parts["calm_seconds"] >= REST_SECONDS)


def subjects_to_keep(parts: np.ndarray) -> list[int]:
    """The last goes if there are too many, unless it may have been left behind."""
    subjects = np.flatnonzero(is_subject(parts))
    return subjects[np.argsort(~is_resting(parts)[subjects], kind="stable")][:MOST_PARTS].tolist()


def worth_keeping(vector: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Subjects first, then the regions that show something plain which the rest do not."""
    if len(parts) <= MOST_PARTS:
        return parts
    vectors = parts["vector"].astype(np.float32)
    kept = subjects_to_keep(parts)
    while len(kept) < MOST_PARTS:
        likeness = (vectors @ np.vstack([vector, vectors[kept]]).T).max(axis=1)
        worth = parts["evidence"]["fit"] - LIKENESS_COST * SHARPNESS * likeness
        worth[kept] = -np.inf
        kept.append(int(worth.argmax()))
    return parts[kept]


def to_bytes(digest: int, view: Box, evidence: np.void, parts: np.ndarray) -> bytes:
    """`evidence` is of the whole view."""
    records = np.zeros(len(parts), _record_type(parts["vector"].shape[1]))
    for name in FACTS:
        records[name] = parts[name]
    records["vector"] = packed(parts["vector"].astype(np.float32))
    return np.array([(digest, view, evidence)], HEADER).tobytes() + records.tobytes()


def headers_of(stored: list[bytes | None]) -> np.ndarray:
    """A moment that was stored without parts has a blank one."""
    return np.frombuffer(b"".join((each or bytes(HEADER.itemsize))[: HEADER.itemsize] for each in stored), HEADER)


def parts_of(stored: list[bytes | None], width: int) -> tuple[np.ndarray, np.ndarray]:
    """All their parts in a row, in full precision, and how many each has."""
    bodies = [(each or b"")[HEADER.itemsize :] for each in stored]
    records = np.frombuffer(b"".join(bodies), _record_type(width))
    parts = np.zeros(len(records), part_type(width, np.float32))
    for name in FACTS:
        parts[name] = records[name]
    parts["vector"] = unpacked(records["vector"])
    return parts, np.array([*map(len, bodies)]) // records.itemsize


def view_of(stored: bytes | None) -> Box:
    left, top, right, bottom = headers_of([stored])["view"][0].tolist() if stored else WHOLE
    return left, top, right, bottom
