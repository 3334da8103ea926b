"""What goes when, by age, by size and by a clock that cannot be trusted."""

import contextlib
import random
import time

import pytest

from streamseek.alerts.delivery.outbox import Delivery, Route
from streamseek.alerts.table import Alert, AlertFilter, AlertRow, AlertStore
from streamseek.history.moments import Draft, MomentStore
from streamseek.store import clock as clock_module
from streamseek.store.clock import Clock
from streamseek.store.database import Database
from streamseek.store.files import MEDIA_FOLDER, media_name
from streamseek.store.media import Attachment, MediaStore
from streamseek.store.retention import Retention

DAY = 86_400
NOW = time.time()
DAYS = {"moments": 7, "alerts": 30}


@pytest.fixture
def store(tmp_path):
    """A day of history (1 MB, and 8 MB of pictures) and of alerts (4 MB of clips), with every message owed."""
    chance = random.Random(0)
    with contextlib.closing(Database(tmp_path, 3e6)) as database:
        dates = [NOW - DAY + DAY * n / 1000 for n in range(1000)]
        MomentStore(database, "space").save([Draft("a", "", at, at + 1, bytes(768), bytes(8000)) for at in dates])
        alerts = [Alert(str(at), "w", "appears", "a", None, at, at + 1, 1) for at in dates[::25]]
        AlertStore(database, "space").save(
            [*map(AlertRow, alerts)], [Delivery(n, Route("w", "webhook"), (), {}) for n in range(len(alerts))]
        )
        for kind, size in (("picture", 4000), ("clip", 100_000)):
            files = {media_name(alert.id.encode(), kind): chance.randbytes(size) for alert in alerts}
            MediaStore(database).attach(kind, [Attachment(a.id, [name]) for a, name in zip(alerts, files)], files)
        yield database


def enforce(database, max_bytes, steady=NOW):
    retention = Retention(database, MediaStore(database), DAYS, max_bytes)
    while not retention.enforce(steady, steady):
        pass
    return retention


def counts(database):
    tables = "moments", "moment_pictures", "alerts", "deliveries"
    return [database.read(f"SELECT count(*) FROM {table}")[0][0] for table in tables]


def test_pictures_go_first_the_folder_shrinks_and_the_reach_is_told(store):
    retention = enforce(store, 3e6)
    moments, pictures, alerts, owed = counts(store)
    assert (moments, alerts, owed) == (1000, 40, 40) and 0 < pictures < 100
    assert 2.5e6 < sum(path.stat().st_size for path in store.folder.rglob("*")) < 3.3e6
    assert retention.cut_short == ["history_pictures", "clips"]
    assert retention.reach.history == NOW - DAY < retention.reach.clips < retention.reach.history_pictures


@pytest.mark.parametrize("steady", [NOW, NOW - 2 * DAY], ids=["running", "after a stop"])
def test_alerts_outlive_history_and_the_newest_keep_their_media(store, steady):
    assert "history" in enforce(store, 1.2e6, steady).cut_short
    moments, _, alerts, _ = counts(store)
    (newest,) = AlertStore(store, "space").page(1, AlertFilter())
    assert 0 < moments < 1000 and alerts == 40 and newest.has_clip and newest.has_picture


def test_owed_messages_outlive_everything(store):
    enforce(store, 1)
    assert counts(store) == [0, 0, 0, 40] and not list((store.folder / MEDIA_FOLDER).iterdir())


def test_age(store):
    assert enforce(store, 1e9, NOW + 6.5 * DAY).cut_short == []
    assert counts(store) == [500, 500, 40, 40]
    enforce(store, 1e9, NOW + 29.5 * DAY)
    assert counts(store) == [0, 0, 20, 40] and len(list((store.folder / MEDIA_FOLDER).iterdir())) == 40


def test_what_a_wrong_clock_dated_ahead_blocks_nothing_and_goes_in_its_turn(tmp_path):
    with contextlib.closing(Database(tmp_path)) as database:
        dates = [NOW + 900 * DAY] * 600 + [NOW - 8 * DAY, NOW]
        MomentStore(database, "space").save([Draft("a", "", at, at, b"") for at in dates])
        enforce(database, 1e9)
        assert database.read("SELECT started_at FROM moments") == [(NOW,)]


def test_a_shared_file_stays_until_its_last_alert_goes_and_strays_are_removed(tmp_path):
    with contextlib.closing(Database(tmp_path)) as database:
        alerts = [
            Alert(id, "w", "appears", "a", None, NOW - days * DAY, NOW - days * DAY, 1)
            for id, days in (("old", 31), ("new", 1))
        ]
        AlertStore(database, "space").save([*map(AlertRow, alerts)], [])
        media = MediaStore(database)
        name = media_name(b"", "clip")
        media.attach("clip", [Attachment(alert.id, [name]) for alert in alerts], {name: b"video"})
        for stray in (media_name(b"crash", "picture"), "not ours.mp4"):
            (tmp_path / MEDIA_FOLDER / stray).touch()
        enforce(database, 1e9)
        media.remove_strays()
        assert media.read("new", "clip")[0] == [b"video"]
        assert {path.name for path in (tmp_path / MEDIA_FOLDER).iterdir()} == {name, "not ours.mp4"}


class Calendar:
    """Stands in for the `time` module."""

    def __init__(self, database):
        self.date = NOW
        self._running = 0.0
        self._database = database

    def time(self):
        return self.date

    def monotonic(self):
        return self._running

    def run(self, seconds, after=0):
        """A server's run, `after` a stop or a leap of the clock."""
        self.date += after
        clock = Clock(self._database)
        for _ in range(20):
            self.date = self.date + seconds / 20
            self._running = self._running + seconds / 20
            clock.tick()
        return clock


@pytest.fixture
def calendar(tmp_path, monkeypatch):
    with contextlib.closing(Database(tmp_path)) as database:
        monkeypatch.setattr(clock_module, "time", made := Calendar(database))
        made.run(60)
        yield made


@pytest.mark.parametrize(("seconds", "stop", "most_late"), [(3600, DAY, 1), (10, DAY, DAY), (3600, 30 * DAY, 1)])
def test_a_server_that_runs_now_and_then_keeps_up_with_the_date(calendar, seconds, stop, most_late):
    for _ in range(10):
        assert calendar.run(seconds, stop).steady >= calendar.date - most_late


def test_a_wrong_date_ages_nothing(calendar):
    for leap in (400 * DAY, 0, -400 * DAY):
        assert calendar.run(3600, leap).steady < NOW + DAY
    assert calendar.run(10, -1.5e9).now() == pytest.approx(NOW, abs=DAY)


def test_a_wrong_date_that_was_believed_is_given_up_when_the_clock_is_put_right(calendar):
    assert calendar.run(3600, 10 * DAY).steady == calendar.date
    clock = calendar.run(10, -10 * DAY)
    assert (clock.steady, clock.now()) == pytest.approx((calendar.date, calendar.date), abs=1)


@pytest.mark.parametrize("error", [400 * DAY, -1.7e9])
def test_a_first_date_that_was_wrong_does_not_stick(tmp_path, monkeypatch, error):
    with contextlib.closing(Database(tmp_path)) as database:
        monkeypatch.setattr(clock_module, "time", calendar := Calendar(database))
        calendar.run(20, error)
        assert calendar.run(20, -error).now() == pytest.approx(calendar.date, abs=1)
        assert calendar.run(30 * DAY).steady == pytest.approx(calendar.date, abs=1)
