"""What judged examples do to scores, on made-up vectors."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.vectors import noisy

from streamseek.common.arrays import unit
from streamseek.models.descriptions import EVIDENCE
from streamseek.search.queries.lessons import MARGIN, MOST_LIFT, Likeness, lesson_from
from streamseek.search.queries.scenes import Kind, Scenes
from streamseek.search.queries.teaching import Example

WIDTH = 256
LIKENESS = Likeness(np.zeros((len(Kind), 1)), 0.6, 0.85)


def shifts(vectors, examples, is_right, odds):
    lesson = lesson_from(LIKENESS, np.array(examples), np.array(is_right), np.array(odds), None)
    kinds = np.full(len(vectors), Kind.SUBJECT)
    return lesson.shift(Scenes.of_lone_parts(np.array(vectors), np.zeros(len(vectors), EVIDENCE), kinds))[:, 0]


def things(seed, count):
    return unit(np.random.default_rng(seed).normal(size=(count, WIDTH)))


@given(st.integers(0, 999), st.floats(0, 8))
def test_a_mistake_falls_below_the_threshold_and_other_things_keep_their_scores(seed, odds):
    mistake, *others = things(seed, 6)
    again = noisy(mistake, 4, 0.02, seed + 1)
    assert np.allclose(odds + shifts(again, [mistake], [False], [odds]), -MARGIN, atol=1e-3)
    assert not shifts(others, [mistake], [False], [odds]).any()


@given(st.integers(0, 999))
def test_a_right_example_shields_what_is_nearer_to_it_than_to_a_wrong_one(seed):
    camera, *own = things(seed, 3)
    wrong, right = unit(3 * camera + own)
    assert shifts([right], [wrong], [False], [2])[0] < -4
    on_wrong, on_right = shifts([wrong, right], [wrong, right], [False, True], [2, 3])
    assert on_wrong < -4 and on_right == 0


def test_a_miss_that_is_called_right_is_lifted_by_no_more_than_a_limit():
    near, far = things(0, 2)
    assert shifts([near, far], [near, far], [True, True], [-0.5, -9]).tolist() == [2, MOST_LIFT]


def test_an_example_comes_back_from_its_bytes():
    example = Example(things(0, 3), np.array([Kind.VIEW, Kind.SUBJECT, Kind.SCENERY], np.uint8))
    back = Example.from_bytes(example.to_bytes())
    assert back.kinds.tolist() == example.kinds.tolist() and np.vecdot(back.vectors, example.vectors).min() > 0.999
