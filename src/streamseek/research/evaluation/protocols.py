"""Videos laid out as streams. A layout has a row for each time and a column for each stream, and holds corpus rows."""

import numpy as np

from streamseek.research.evaluation.corpus import Corpus

ENDED = -1


def concurrent(corpus: Corpus) -> np.ndarray:
    """Every video is a stream, and all start together."""
    layout = np.full((corpus.lengths.max(), len(corpus.lengths)), ENDED)
    for stream, rows in enumerate(corpus.rows):
        layout[: len(rows), stream] = rows
    return layout


def joined(corpus: Corpus, streams: int, seed: int) -> np.ndarray:
    """AN-L: the videos in a shuffled order, cut into long streams of one length."""
    reel = np.concatenate([corpus.rows[video] for video in np.random.default_rng(seed).permutation(len(corpus.rows))])
    return reel[: len(reel) // streams * streams].reshape(streams, -1).T


def truth_of(corpus: Corpus, layout: np.ndarray) -> np.ndarray:
    return corpus.truth[layout] & (layout != ENDED)[..., None]


def by_video(corpus: Corpus, array: np.ndarray) -> list[np.ndarray]:
    """An array over the `concurrent` layout, as each video's scored steps."""
    return [array[: len(rows), stream][corpus.scored[rows]] for stream, rows in enumerate(corpus.rows)]
