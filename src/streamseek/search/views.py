"""From the scores of views to the scores of streams."""

import numpy as np

from streamseek.search.index import UNSEEN


def best_of_views(scores: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A stream's row takes the best of its zones' scores, in place. Also returns the row that each score came from.

    `owners` holds, for each row, the row of its stream's whole frame.
    """
    rows = np.arange(len(scores))
    zones = np.flatnonzero(owners != rows)
    sources = np.broadcast_to(rows[:, None], scores.shape)
    if len(zones):
        sources = sources.copy()
        streams = owners[zones]
        zone_scores = scores[zones]
        np.maximum.at(scores, streams, zone_scores)
        is_best = zone_scores == scores[streams]
        zone, query = np.nonzero(is_best)
        sources[streams[zone], query] = zones[zone]
        scores[zones] = UNSEEN
    return scores, sources
