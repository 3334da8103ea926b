import contextlib
from datetime import datetime, timedelta

import numpy as np
import pytest

from streamseek import InvalidInput
from streamseek.arrays import unit
from streamseek.history.changes import SceneChanges
from streamseek.history.index import Scope
from streamseek.history.search import History
from streamseek.history.times import date_of
from streamseek.queries.judge import Judge
from streamseek.queries.probes import Probe
from streamseek.spaces.concepts import ConceptWords
from streamseek.store.database import Database
from streamseek.store.moments import Draft, MomentStore, packed, vectors_of

JUDGE, WIDTH = Judge(ConceptWords()), 768
WANTED, OTHER = np.eye(WIDTH, dtype=np.float32)[:2]
PROBE = Probe((JUDGE.text_term("", WANTED),))


@pytest.fixture
def database(tmp_path):
    with contextlib.closing(Database(tmp_path)) as opened:
        yield opened


def history_of(database, rows):
    """Rows of stream, start, end and vector."""
    store = MomentStore(database, "space")
    store.save([Draft(stream, "", start, end, packed(vector).tobytes()) for stream, start, end, vector in rows])
    return History(store, JUDGE)


def matching(history, **scope):
    return sorted((s.stream, s.start, s.end) for s in history.search(PROBE, Scope(**scope), 20) if s.match)


def test_moments_merge_into_segments_within_the_scope(database):
    rows = [
        ("a", 0, 5, WANTED),
        ("b", 1, 9, WANTED),
        ("a", 5, 8, WANTED),
        ("a", 8, 9, OTHER),
        ("a", 9, 12, WANTED),
        ("a", 50, 51, WANTED),
    ]
    history = history_of(database, rows)
    assert matching(history) == [("a", 0, 8), ("a", 9, 12), ("a", 50, 51), ("b", 1, 9)]
    spans = sorted((found.start, found.end) for found in history.search(PROBE, Scope(streams={"a"}), 20))
    assert spans == [(0, 8), (8, 9), (9, 12), (50, 51)]
    assert matching(history, since=6, until=10, streams={"a"}) == [("a", 6, 8), ("a", 9, 10)]
    assert History(MomentStore(database, "another space"), JUDGE).search(PROBE, Scope(), 20) == []


def test_a_thing_that_comes_or_goes_is_a_new_moment_though_the_scene_hardly_moves():
    changes, row, new = SceneChanges(0.2), np.array([0]), []
    for odds in (-4, -1, 0.5, 3, -1, -2, -4, 2):
        things = np.array([[-5.0, odds]])
        if not changes.alike(row, WANTED[None], things)[0]:
            changes.keep(row, WANTED[None], things)
            new.append(odds)
    assert new == [-4, 0.5, -2, 2] and not changes.alike(row, OTHER[None], things)[0]


def test_the_shortlist_holds_the_true_best_of_many(database):
    random = np.random.default_rng(0)
    vectors, direction = unit(random.normal(0.04, 0.04, (20_000, WIDTH))), unit(random.normal(size=WIDTH))
    history = history_of(database, [("a", n, n + 1, vector) for n, vector in enumerate(vectors)])
    assert np.vecdot(vectors_of(history.store.after(0, 100)), vectors[:100]).min() > 0.999
    shortlisted = {moment.id - 1 for moment in history.select([direction], 400, Scope())}
    assert set(np.argsort(-vectors @ direction)[:20]) <= shortlisted


def test_moments_that_trickle_in_are_each_indexed_once(database):
    random, history = np.random.default_rng(0), history_of(database, [])
    for count in (150, 300, 5000, 2300, 100, 7900, 250):
        vectors = unit(random.normal(size=(count, WIDTH)))
        history.store.save([Draft("a", "", 0, 1, code.tobytes()) for code in packed(vectors)])
        history.index.catch_up()
        ((total,),) = database.read("SELECT count(*) FROM moments")
        assert sorted(history.index.shortlist([WANTED], 10**6, Scope())) == list(range(1, total + 1))


@pytest.mark.parametrize(
    ("when", "ago"),
    [
        ("2h", 7200),
        ("1h30m", 5400),
        ("7 Days", 604_800),
        ("90", 90),
        (timedelta(minutes=1), 60),
        (2e9 - 5, 5),
        ("2033-05-18T03:33:10Z", 10),
        (datetime.fromtimestamp(2e9), 0),
    ],
)
def test_times(when, ago):
    assert date_of(when, 2e9, 0) == 2e9 - ago


@pytest.mark.parametrize("when", ["yesterday-ish", "2 months", "5ms", "-3h", "nan"])
def test_a_bad_time_is_refused(when):
    with pytest.raises(InvalidInput, match="is not a time"):
        date_of(when, 2e9, 0)
