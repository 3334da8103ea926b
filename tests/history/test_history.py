import contextlib
from datetime import datetime, timedelta

import numpy as np
import pytest
from support.vectors import noisy, observed, probe_of, subjects

from streamseek import InvalidInput
from streamseek.analysers.observation import Quality
from streamseek.common.arrays import packed, unit
from streamseek.common.times import date_of
from streamseek.history.changes import Change, SceneChanges
from streamseek.history.index import Scope
from streamseek.history.missing_evidence import add_missing_evidence
from streamseek.history.moments import Draft, MomentStore, vectors_of
from streamseek.history.scenes import scenes_of
from streamseek.history.search import MomentSearch
from streamseek.models.profile import CONCEPT_WORDS_PROFILE, SIGLIP_PROFILE
from streamseek.search.queries.calibration import Calibration
from streamseek.store.database import Database

CALIBRATION = Calibration(CONCEPT_WORDS_PROFILE)
WIDTH = 768
WANTED, OTHER = np.eye(WIDTH, dtype=np.float32)[:2]
PROBE = probe_of(CALIBRATION.text_term("", WANTED))


@pytest.fixture
def database(tmp_path):
    with contextlib.closing(Database(tmp_path)) as opened:
        yield opened


def history_of(database, rows):
    """Rows of stream, start, end and vector."""
    store = MomentStore(database, "space")
    store.save([Draft(stream, "", start, end, packed(vector).tobytes()) for stream, start, end, vector in rows])
    return MomentSearch(store, CALIBRATION)


def matching(history, **scope):
    return sorted((s.stream, s.start, s.end) for s in history.search(PROBE, Scope(**scope), 20) if s.match)


def test_a_segment_spans_a_weak_moment_and_does_not_end_with_one(database):
    weak = 0.66 * WANTED + 0.75 * OTHER  # scores 0.3
    rows = [("a", second, second + 1, vector) for second, vector in enumerate([weak, WANTED, weak, WANTED, weak])]
    assert matching(history_of(database, rows)) == [("a", 1, 4)]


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
    assert MomentSearch(MomentStore(database, "another space"), CALIBRATION).search(PROBE, Scope(), 20) == []


def test_long_segments_are_whole_until_a_search_has_grown_enough(database, monkeypatch):
    lengths = {"a": 7, "b": 90, "c": 433}
    rows = [(name, at, at + 1, WANTED if at < lengths[name] else OTHER) for at in range(500) for name in lengths]
    history = history_of(database, rows)
    monkeypatch.setattr(history, "select", lambda *_: history.store.after(0, 3))
    assert matching(history) == [(name, 0, length) for name, length in lengths.items()]
    monkeypatch.setattr("streamseek.history.growing.FURTHER_BATCHES", 4)
    assert matching(history) == [("a", 0, 7), ("b", 0, 77), ("c", 0, 77)]


def test_evidence_that_is_added_later_changes_no_score(database):
    profile = SIGLIP_PROFILE
    vectors = profile.calibration.vectors("views")[:5]
    store = history_of(database, [("a", n, n + 1, vector) for n, vector in enumerate(vectors)]).store
    before = scenes_of(store.after(0, 5), profile)
    assert add_missing_evidence(store, profile) and not add_missing_evidence(store, profile)
    after = scenes_of(store.after(0, 5), profile)
    assert np.allclose(after.evidence["fit"], before.evidence["fit"]) and (after.kinds == before.kinds).all()
    assert (np.sort(after.evidence["nearest"]) == np.sort(before.evidence["nearest"])).all()


def changes_of(looks):
    changes = SceneChanges(SIGLIP_PROFILE)
    return [changes.update(np.array([0]), look, np.array([not at]))[0] for at, look in enumerate(looks)]


def test_a_subject_that_comes_or_goes_is_a_new_moment_though_the_scene_hardly_moves():
    car, person = np.eye(WIDTH)[2:4]
    casts = [(), (), (car,), (car,), (car, person), (car, person), (person,), (), ()]
    looks = [observed(WANTED, 2 * at, parts=subjects(*cast)) for at, cast in enumerate(casts)]
    assert np.flatnonzero(changes_of(looks)).tolist() == [0, 2, 4, 6, 7]


def test_a_busy_road_stores_few_moments_and_still_one_for_something_new():
    cars = noisy(np.eye(WIDTH)[2], 300, 0.02)
    looks = [observed(WANTED, at, parts=subjects(car)) for at, car in enumerate(cars)]
    *changes, last = changes_of([*looks, observed(WANTED, 301, parts=subjects(cars[-1], OTHER))])
    assert 1 < np.count_nonzero(changes) < 30 and last == Change.NEW


def test_a_glance_and_a_careful_look_at_one_scene_are_one_moment():
    def careful(scene, seconds):
        return observed(scene, seconds)

    def glance(scene, seconds):
        return observed(unit(scene + 0.4 * np.eye(WIDTH, dtype=np.float32)[2]), seconds, Quality.GLANCE)

    story = [
        (careful(WANTED, 0), Change.NEW),
        *((look(WANTED, at), Change.NONE) for at, look in enumerate([glance, glance, careful, glance], 1)),
        (glance(OTHER, 10), Change.NEW),
        (careful(OTHER, 10.5), Change.SHARPER),
        (glance(OTHER, 12), Change.NONE),
        (glance(WANTED, 20), Change.NEW),
        (careful(WANTED, 60), Change.NEW),  # too late to stand for what the glance saw
    ]
    assert changes_of([look for look, _ in story]) == [change for _, change in story]


def test_the_shortlist_holds_the_true_best_of_many(database):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(0.04, 0.04, (20_000, WIDTH)))
    direction = unit(random.normal(size=WIDTH))
    history = history_of(database, [("a", n, n + 1, vector) for n, vector in enumerate(vectors)])
    assert np.vecdot(vectors_of(history.store.after(0, 100)), vectors[:100]).min() > 0.999
    shortlisted = {moment.id - 1 for moment in history.select([direction], 400, Scope())}
    assert set(np.argsort(-vectors @ direction)[:20]) <= shortlisted


def test_moments_that_trickle_in_are_each_indexed_once(database):
    random = np.random.default_rng(0)
    history = history_of(database, [])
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


def test_a_timeline_keeps_brief_peaks_and_long_moments_among_too_many_to_score(database, monkeypatch):
    monkeypatch.setattr("streamseek.history.search.SCORED_MOMENTS", 40)
    random = np.random.default_rng(0)
    wanted, *vectors = unit(random.standard_normal((3001, WIDTH), np.float32))
    vectors[150] = vectors[2250] = wanted
    rows = [("a", second, second + 1, vector) for second, vector in enumerate(vectors)]
    rows += [("a", 3000, 3500, OTHER), ("b", 0, 1, wanted)]
    history = history_of(database, sorted(rows, key=lambda row: row[1]))
    (line,) = history.timelines(probe_of(CALIBRATION.text_term("", wanted)), ["a"], Scope(0, 4000, {"a"}), 40)
    assert [step for step, score in enumerate(line.scores) if score and score > 0.5] == [1, 22]
    assert [step for step, score in enumerate(line.scores) if score is None] == [*range(35, 40)]
