import numpy as np

from streamseek.common.arrays import unit
from streamseek.search.queries.ambiguation import ambiguate

AXES = np.eye(48, dtype=np.float32)


def test_a_word_that_other_labels_share_stops_counting():
    doing, karate = AXES[:2]
    query = unit(doing + karate)
    others = unit(doing + AXES[2:12])
    weights, _ = ambiguate(np.stack([query, doing, karate]), AXES[12:], others)
    assert query @ karate == query @ doing
    assert weights @ karate > 1.25 * (weights @ doing)


def test_related_terms_join_the_query_and_the_result_is_repeatable():
    related = unit(AXES[0] + AXES[1])
    arguments = AXES[:1], np.stack([related, *AXES[2:]]), AXES[10:]
    weights, offset = ambiguate(*arguments)
    assert weights[1] > 0.05 > np.abs(weights[4:10]).max()
    assert np.array_equal(weights, ambiguate(*arguments).weights) and abs(offset) < 0.2
