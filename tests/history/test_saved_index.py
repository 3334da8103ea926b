"""The saved index holds what the moments hold, whatever happened to those."""

import contextlib
import functools

import numpy as np
import pytest

from streamseek.common.arrays import packed, unit
from streamseek.history.index import MomentIndex
from streamseek.history.moments import Draft, MomentStore, Scope
from streamseek.store.backup import back_up
from streamseek.store.database import Database
from streamseek.store.files import FILE_NAME
from streamseek.store.media import MediaStore
from streamseek.store.names import rename_everywhere
from streamseek.store.retention import Retention

WIDTH = 64
BLOCK = 250  # moments
DIRECTION = np.ones(WIDTH, np.float32)


@pytest.fixture
def store(tmp_path, monkeypatch):
    """A moment a second, in four blocks that are saved. Only the second has any of "secret"."""
    monkeypatch.setattr("streamseek.history.index.BLOCK_COORDINATES", BLOCK * WIDTH)
    codes = packed(unit(np.random.default_rng(0).normal(size=(4 * BLOCK, WIDTH))))
    with contextlib.closing(Database(tmp_path / "data")) as database:
        store = MomentStore(database, "space")
        store.save(
            [Draft("secret" if 300 <= n < 310 else "a", "", n, n + 0.5, bytes(code)) for n, code in enumerate(codes)]
        )
        MomentIndex(store).catch_up()
        yield store


def after_a_start(store, count=10**6, **scope):
    index = MomentIndex(store)
    index.catch_up()
    return sorted(index.shortlist([DIRECTION], count, Scope(**scope)))


def saved(store):
    return [content for (content,) in store.database.read("SELECT content FROM index_blocks WHERE content NOTNULL")]


def assert_whole(store):
    """The first start saves what was missing, and the second reads that."""
    for _ in range(2):
        assert after_a_start(store) == [moment.id for moment in store.after(0, 10**6)]


def test_a_start_and_a_restored_backup_read_the_blocks_and_make_none(store, tmp_path, monkeypatch):
    with store.database.writing() as writer:
        writer.execute("DELETE FROM index_blocks")
    made = after_a_start(store, 10)
    monkeypatch.delattr(MomentStore, "between")
    assert after_a_start(store, 10) == made and after_a_start(store, streams={"secret"}) == [*range(301, 311)]
    back_up(store.database.folder, tmp_path / FILE_NAME)
    with contextlib.closing(Database(tmp_path)) as restored:
        assert after_a_start(MomentStore(restored, "space"), 10) == made
        assert after_a_start(MomentStore(restored, "another space")) == []


def erase(store):
    store.erase("secret", 0, 1000)


def rename(store):
    store.database.write_urgently(functools.partial(rename_everywhere, kind="stream", old="secret", new="b"))


@pytest.mark.parametrize("change", [erase, rename])
@pytest.mark.parametrize("meanwhile", [False, True], ids=["saved", "being made"])
def test_a_block_goes_with_any_of_its_moments(store, monkeypatch, change, meanwhile):
    assert sum(b"secret" in content for content in saved(store)) == 1
    if meanwhile:
        store.erase("a", 400, 400)
        between = store.between
        with monkeypatch.context() as patch:
            patch.setattr(store, "between", lambda *ids: (between(*ids), change(store))[0])
            after_a_start(store)
    else:
        change(store)
    assert len(saved(store)) == 3 and not any(b"secret" in content for content in saved(store))
    assert_whole(store)
    assert len(saved(store)) == 4 and after_a_start(store, streams={"secret"}) == []


def test_retention_takes_blocks_with_their_moments(store):
    Retention(store.database, MediaStore(store.database), {"moments": 0}, 1e9).enforce(600, 1000)
    assert len(saved(store)) == 1
    assert_whole(store)


def test_an_unreadable_block_is_made_again_even_if_it_cannot_be_saved(store):
    with store.database.writing() as writer:
        writer.execute("UPDATE index_blocks SET content = x'00' WHERE last_id = 500")
    store.database.problem = "The disk is full."
    assert_whole(store)
    store.database.problem = None
    assert_whole(store)
    assert min(map(len, saved(store))) > 1000
