"""What is owed reaches its receiver, and nothing holds up what comes after it."""

import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import eventually, free_port
from support.peers import WebServer, inbox, reply

from streamseek.alerts.delivery import admission, sender
from streamseek.alerts.delivery.outbox import Delivery, Outbox, Route
from streamseek.alerts.delivery.receivers import Receivers
from streamseek.alerts.table import Alert, AlertRow, AlertStore
from streamseek.config.specs import WatchSpec
from streamseek.store.database import Database


class Post:
    """A real store, sender and receivers for one watch."""

    def __init__(self, database):
        self.database = database
        self.watches = {}
        self._outbox = Outbox(database)
        self._receivers = Receivers(self.watches.get, lambda alert: b"\xff\xd8 a picture", None)
        self.sender = sender.Sender(self._outbox, self._receivers.send)

    def address(self, **receivers):
        self.watches["w"] = WatchSpec(name="w", query="a dog", **receivers)
        self.sender.retry_now()

    def alert(self, *ids):
        for id in ids:
            alert = Alert(id, "w", "appears", "door", None, 0, None, 1)
            (routes, peers) = self._receivers.routes("w", "start")
            message = alert.facts() | {"event": "start"}
            owed = [Delivery(next(self._outbox.numbers), route, peers, message, is_stored=True) for route in routes]
            AlertStore(self.database, "space").save([AlertRow(alert)], owed)
            for delivery in owed:
                self.sender.dispatch(delivery)

    def finished(self, kind):
        eventually(lambda: not self.sender.waiting)
        return self.sender.outcomes[kind, "sent"], self.sender.outcomes[kind, "dropped"]


@pytest.fixture
def post(tmp_path, monkeypatch):
    monkeypatch.setattr(sender, "FIRST_RETRY_SECONDS", 0.02)
    monkeypatch.setattr(sender, "LONGEST_RETRY_SECONDS", 0.1)
    with contextlib.closing(Database(tmp_path)) as database, contextlib.closing((made := Post(database)).sender):
        yield made


def apprise(port):
    return f"json://127.0.0.1:{port}"


def test_removing_one_receiver_leaves_the_others_queue(post):
    first = []
    second = []
    port = free_port()
    with WebServer(inbox(first)) as healthy:
        post.address(notify=[apprise(healthy.server_port), apprise(port)])
        post.alert("1", "2")
        eventually(lambda: len(first) == 2)
    post.address(notify=[apprise(port)])
    with WebServer(inbox(second), port=port):
        assert post.finished("notify") == (4, 0) and len(second) == 2


def test_a_corrected_address_inherits_and_a_removed_one_does_not(post):
    kept = []
    corrected = []
    with WebServer(inbox(kept)) as healthy, WebServer(inbox(corrected)) as right:
        post.address(notify=[apprise(free_port()), apprise(healthy.server_port)])
        post.alert("1")
        post.address(notify=[apprise(healthy.server_port), apprise(right.server_port)])
        assert post.finished("notify") == (2, 0)
        post.address(notify=[apprise(free_port()), apprise(healthy.server_port)])
        post.alert("2")
        post.address(notify=[apprise(healthy.server_port)])
        assert post.finished("notify") == (3, 1) and (len(kept), len(corrected)) == (2, 1)


def test_ntfy_without_attachments_gets_the_words(post):
    texts = []

    def ntfy(request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        if "filename" in request.path:
            return reply(request, b'{"code": 40014, "error": "attachments not allowed"}', 400)
        texts.append(json.loads(body)["message"])
        return reply(request, b"{}")

    with WebServer(ntfy) as web:
        post.address(notify=[f"ntfy://127.0.0.1:{web.server_port}/topic"])
        post.alert("1", "2")
        assert post.finished("notify") == (2, 0) and [text[-7:] for text in texts] == ["Alert 1", "Alert 2"]


@pytest.mark.parametrize(("kind", "status", "dropped"), [("webhook", 422, 2), ("notify", 400, 2), ("webhook", 500, 0)])
def test_a_refused_message_blocks_no_other(post, monkeypatch, kind, status, dropped):
    monkeypatch.setattr(sender, "MOST_LOADED", 2 if dropped else 500)  # so that the refused ones fill it
    accepted = []

    def fussy(request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        accepted.extend([body] * (b"poison" not in body))
        reply(request, status=status if b"poison" in body else 200)

    with WebServer(fussy) as web:
        post.address(**{kind: web.url if kind == "webhook" else apprise(web.server_port)})
        post.alert("poison 1", "poison 2")
        for number in range(1, 5):
            post.alert(str(number))
            eventually(lambda number=number: len(accepted) == number)
        eventually(lambda: post.sender.waiting == 2 - dropped)
        assert (post.sender.outcomes[kind, "sent"], post.sender.outcomes[kind, "dropped"]) == (4, dropped)


@pytest.mark.parametrize("status", [401, 503])
def test_a_receiver_that_refuses_everything_loses_nothing_of_a_long_queue(post, monkeypatch, status):
    monkeypatch.setattr(sender, "MOST_LOADED", 6)
    refused = []
    accepted = []
    port = free_port()
    with WebServer(inbox(refused, status), port=port) as web:
        post.address(webhook=web.url)
        post.alert(*map(str, range(20)))
        eventually(lambda: len(refused) > 20)
    assert post.sender.waiting == 20
    with WebServer(inbox(accepted), port=port):
        assert post.finished("webhook") == (20, 0)
    post.sender.save_progress()
    assert sorted(int(message["id"]) for message in accepted) == list(range(20))
    assert post.database.read("SELECT * FROM deliveries") == []


def burst(url, count):
    """One message from each of many watches, at the same instant."""
    watches = {str(n): WatchSpec(name=str(n), query="a dog", webhook=f"{url}/{n}") for n in range(count)}
    owed = [Delivery(0, Route(name, "webhook"), (), {"id": name, "event": "start"}) for name in watches]
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(Receivers(watches.get, lambda alert: None, None).send, owed))


def test_a_burst_reaches_one_host_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(admission, "ACCEPTED_SECONDS", 30)
    together = threading.Barrier(admission.AT_ONCE, timeout=30)
    unanswered = set()
    counts = []

    def respond(request):
        unanswered.add(request.path)
        counts.append(len(unanswered))
        together.wait()
        unanswered.remove(request.path)
        reply(request)

    with WebServer(respond) as web:
        burst(web.url, 8 * admission.AT_ONCE)
    assert len(counts) == 8 * admission.AT_ONCE and max(counts) == admission.AT_ONCE


def test_slow_answers_do_not_keep_other_messages_from_the_same_host():
    all_arrived = threading.Barrier(3 * admission.AT_ONCE, timeout=30)

    def respond(request):
        all_arrived.wait()
        reply(request)

    with WebServer(respond) as web:
        burst(web.url, all_arrived.parties)
    assert not all_arrived.broken
