"""Words in the past: the index, erasing, retention and airtime."""

import contextlib
import csv
import math
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from support import QUERIES, first_picture

from streamseek import Engine, NotFound
from streamseek.analysers.text.base import Words
from streamseek.common.arrays import packed
from streamseek.history.moments import Draft, MomentStore, Scope
from streamseek.history.passages import PassageStore
from streamseek.ingest.pictures import model_picture
from streamseek.search.words.says import says_of
from streamseek.search.words.transcript import Transcript
from streamseek.store.database import Database
from streamseek.store.media import MediaStore
from streamseek.store.retention import Retention

START = int(time.time()) - 1000
TRICKY = '=HYPERLINK("x") <b>evacuate</b>'


def store_words(database, stream, timed):
    transcript = Transcript()
    store = PassageStore(database)
    for start, text in timed:
        store.note(stream, transcript.add("captions", Words(text, start, start + 2)))
    store.save()
    return store, transcript


@pytest.fixture
def database(tmp_path):
    with contextlib.closing(Database(tmp_path)) as database:
        yield database


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(["a", "ab", "b", "難"]), min_size=1, max_size=3), max_size=8),
    st.lists(st.sampled_from(["a", "a*", "b", "難"]), min_size=1, max_size=6),
)
def test_the_index_finds_what_a_live_search_does(database, passages, phrase):
    stream = str(time.monotonic_ns())
    store, transcript = store_words(database, stream, [(3 * at, " ".join(words)) for at, words in enumerate(passages)])
    says = says_of(" ".join(phrase))
    stored = [(quote.start, quote.end) for _, quote in store.quotes(says, Scope(streams=[stream]))]
    assert stored[::-1] == [(quote.start, quote.end) for quote in transcript.quotes(says)]


def test_erased_words_leave_the_file_and_its_index(database):
    store, _ = store_words(database, "tv", [(0, "zanzibar harbour"), (100, "kept words")])
    assert store.erase("tv", -math.inf, 50) == 1
    assert [len(list(store.quotes(says_of(word), Scope()))) for word in ("zanzibar", "kept")] == [0, 1]
    assert not any(b"zanzibar" in block for (block,) in database.read("SELECT block FROM passage_terms_data"))


def test_words_go_with_age_and_when_the_cap_takes_their_history(database):
    store, _ = store_words(
        database, "tv", [(START - 10 * 86_400, "old"), *((START + n, f"w{n} " * 99) for n in range(900))]
    )
    Retention(database, MediaStore(database), {"passages": 7}, 1e9).enforce(START, START)
    assert not list(store.quotes(says_of("old"), Scope())) and list(store.quotes(says_of("w0"), Scope()))
    retention = Retention(database, MediaStore(database), {"passages": 7}, database.overhead_bytes + 900_000)
    retention.enforce(START, START)
    assert [bool(list(store.quotes(says_of(word), Scope()))) for word in ("w0", "w899")] == [False, True]
    assert retention.cut_short == ["words"]


@pytest.fixture(scope="module")
def past(space, tmp_path_factory):
    """Over 200 s, "one" shows the car from 50 to 80 and "two" never. Both say "evacuate", "one" twice."""
    folder = tmp_path_factory.mktemp("past")
    pictures = [model_picture(Image.fromarray(first_picture(name)), 224) for name in ("rabbit", "car")]
    rabbit, car = (packed(vector).tobytes() for vector in space.image_encoder().encode(pictures))
    scenes = [("one", 0, 50, rabbit), ("one", 50, 80, car), ("one", 80, 200, rabbit), ("two", 0, 200, rabbit)]
    with contextlib.closing(Database(folder)) as database:
        drafts = [Draft(name, "", START + since, START + until, vector) for name, since, until, vector in scenes]
        MomentStore(database, space.id).save(drafts)
        store_words(
            database, "one", [(START + 10, "Do not evacuate"), (START + 70, "Please"), (START + 72, "évacuate")]
        )
        store_words(database, "two", [(START + 120, TRICKY)])
    with Engine(data_dir=folder) as engine:
        yield engine


def spans(segments):
    return [(each.stream, round(each.start - START), round(each.end - START)) for each in segments]


def test_history_quotes_words_newest_first_and_combines_them_with_the_picture(past):
    found = past.history(says="evacuate")
    assert spans(found) == [("two", 120, 122), ("one", 72, 74), ("one", 10, 12)]
    assert (found[1].text, found[1].text_from, found[1].text_at) == ("Please évacuate", "captions", START + 72)
    assert found[1].moment == past.history(QUERIES["car"])[0].moment
    assert spans(past.history(says="please evacu*", since=START + 60, streams=["one"])) == [("one", 70, 74)]
    assert spans(past.history(says="evacuate", until=START + 60)) == [("one", 10, 12)]
    both = past.history(QUERIES["car"], says="evacuate")
    assert spans(both) == [("one", 72, 80)] and both.understood == f"[{QUERIES['car']}] that says [evacuate]"
    (line,) = past.timelines(says="evacuate", since=START, until=START + 200, steps=4, streams=["one"]).timelines
    assert line.scores == [1, 1, 0, 0]


def test_a_watch_for_words_is_previewed(past):
    assert spans(past.preview_watch(says="evacuate", streams=["one"]).alerts) == [("one", 72, 89), ("one", 10, 27)]
    assert past.preview_watch(QUERIES["car"], says="evacuate").count == 1


def test_airtime_adds_up_every_stretch_within_the_period(past):
    shown = past.airtime(QUERIES["rabbit"], START + 20, START + 120)
    assert [(each.stream, each.seconds, each.share, each.stretches) for each in shown.streams] == [
        ("two", 100, 1, 1),
        ("one", 70, 0.7, 2),
    ]
    assert spans(shown.stretches) == [("one", 20, 50), ("one", 80, 120), ("two", 20, 120)]
    rows = list(csv.reader(past.airtime(says="evacuate").csv_lines()))
    assert [row[3] for row in rows] == ["seconds", "2.0", "2.0", "2.0"] and rows[3][6] == f"'{TRICKY}"
    with pytest.raises(NotFound):
        past.airtime(says="evacuate", streams=["three"])
