"""Alerts to a real broker and to real HTTP receivers."""

import json
import logging
import socket
import subprocess

import httpx
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from support import CLIPS, QUERIES, eventually, first_picture, free_port, is_listening, showing, stream
from support.peers import WebServer, inbox
from support.server import Server

from streamseek import Engine
from streamseek.alerts.delivery import sender

RABBIT = first_picture("rabbit")
CAR = first_picture("car")


def test_webhook_and_apprise_while_another_receiver_hangs(engine):
    hooks = []
    notes = []
    with (
        WebServer(inbox(hooks)) as web,
        WebServer(inbox(notes)) as service,
        socket.create_server(("127.0.0.1", 0)) as mute,
    ):
        engine.add_watch("hanging", QUERIES["car"], webhook=f"http://127.0.0.1:{mute.getsockname()[1]}")
        engine.add_watch(
            "visit", QUERIES["car"], webhook=web.url, notify=[service.url.replace("http", "json")], notify_end=True
        )
        with showing(engine, door=CAR) as shown:
            eventually(lambda: hooks and notes)
            shown["door"] = RABBIT
            eventually(lambda: len(hooks) == len(notes) == 2)
        (alert,) = engine.alerts(watch="visit")
        assert [(hook["id"], hook["event"], hook["stream"]) for hook in hooks] == [
            (alert.id, e, "door") for e in ("start", "end")
        ]
        assert notes[0]["title"] == "visit" and notes[0]["attachments"][0]["mimetype"] == "image/jpeg"
        assert eventually(lambda: engine.status().deliveries_waiting == 1)


def test_a_corrected_address_is_tried_at_once_and_never_logged(engine, caplog, monkeypatch):
    monkeypatch.setattr(sender, "FIRST_RETRY_SECONDS", 60)
    caplog.set_level(logging.DEBUG)
    hooks = []
    notes = []
    with WebServer(inbox(hooks)) as web, WebServer(inbox(notes)) as service, showing(engine, door=CAR):
        notify = service.url.replace("http", "json") + "/SECRET"
        engine.add_watch("typo", QUERIES["car"], webhook=f"http://127.0.0.1:{free_port()}/SECRET", notify=notify)
        eventually(lambda: notes and "cannot be reached" in (engine.watches()[0].error or ""))
        engine.edit_watch("typo", webhook=f"{web.url}/SECRET")
        eventually(lambda: hooks and not engine.watches()[0].error)
        httpx.post(f"{web.url}/own", json={})
    assert notes[0]["message"].startswith(f'door shows "{QUERIES["car"]}", 2')
    assert "SECRET" not in caplog.text and "/own" in caplog.text


def test_a_happening_that_outlasts_a_restart_stays_one_alert(space, tmp_path):
    hooks = []
    dead = {"name": "yard", "url": f"rtsp://127.0.0.1:{free_port()}/a"}
    with WebServer(inbox(hooks)) as web:
        receivers = {"webhook": web.url, "notify_end": True}
        with Engine(data_dir=tmp_path, streams=[dead, {"name": "door", "url": str(CLIPS["car"])}]) as engine:
            engine.edit_stream("door", zones={"corner": (0.9, 0, 1, 0.1)})  # which may get the first look
            engine.add_watch("visit", QUERIES["car"], **receivers)
            engine.add_watch("outage", kind="offline", min_seconds=0, streams="yard", **receivers)
            eventually(lambda: len(hooks) == 2 and not engine.status().deliveries_waiting)
        with Engine(data_dir=tmp_path, streams=[dead, {"name": "door", "url": str(CLIPS["car"])}]) as engine:
            eventually(lambda: stream(engine, "door").looks >= 3)
            assert [alert.ended_at for alert in engine.alerts()] == [None, None] and len(hooks) == 2
            engine.edit_stream("yard", url=CLIPS["rabbit"])
            eventually(lambda: len(hooks) > 2)
    assert (hooks[2]["event"], hooks[2]["id"]) == ("end", next(h["id"] for h in hooks if h["watch"] == "outage"))


def test_a_delivery_survives_a_kill_and_keeps_its_id(space, processes, tmp_path):
    refused = []
    accepted = []
    port = free_port()
    server = Server(processes, tmp_path, f"door={CLIPS['car']}")
    with WebServer(inbox(refused, 500), port=port) as web:
        server.post("watches", name="visit", query=QUERIES["car"], webhook=web.url)
        eventually(lambda: len(refused) > 1)
        assert "answered 500" in server.get("watches")["watches"][0]["error"]
        server.process.kill()
        server.process.wait()
    with WebServer(inbox(accepted), port=port):
        server = Server(processes, tmp_path)
        eventually(lambda: accepted)
    (alert,) = server.get("alerts")["alerts"]
    assert accepted == refused[:1] and accepted[0]["id"] == alert["id"] and alert["ended_at"] >= alert["started_at"]


def subscribed_to_new_broker(processes, folder, port, seen):
    (folder / "mosquitto.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    processes.start("mosquitto", "-c", folder / "mosquitto.conf", stderr=subprocess.DEVNULL)
    eventually(lambda: is_listening(port))
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _, __, message: seen.update({message.topic: message.payload})
    client.connect("127.0.0.1", port)
    client.subscribe("#")
    client.loop_start()
    return client


def test_mqtt_with_home_assistant_discovery_and_a_late_broker(space, processes, tmp_path):
    port = free_port()
    seen = {}
    with Engine(mqtt=f"mqtt://127.0.0.1:{port}") as engine, showing(engine, door=CAR) as shown:
        engine.add_watch("Front door/#1", QUERIES["car"])
        eventually(engine.alerts)
        client = subscribed_to_new_broker(processes, tmp_path, port, seen)
        topics = eventually(
            lambda: len(found := sorted(t for t in list(seen) if t.startswith("homeassistant/"))) == 2 and found
        )
        sensor, image = (json.loads(seen[topic]) for topic in topics)
        assert (
            topics[0].startswith("homeassistant/binary_sensor/streamseek/front_door_1_")
            and sensor["name"] == "Front door/#1"
        )
        eventually(
            lambda: seen.get(sensor["state_topic"]) == b"ON" and seen.get(image["image_topic"], b"")[:2] == b"\xff\xd8"
        )
        assert seen[sensor["availability_topic"]] == b"online"
        shown["door"] = RABBIT
        eventually(lambda: seen[sensor["state_topic"]] == b"OFF")
        assert json.loads(seen[sensor["json_attributes_topic"]])["id"] == engine.alerts()[0].id
        engine.remove_watch("Front door/#1")
        eventually(lambda: not any(seen[topic] for topic in topics))
    eventually(lambda: seen[sensor["availability_topic"]] == b"offline")
    client.loop_stop()


def test_a_watch_that_went_while_the_server_was_stopped_leaves_home_assistant(space, processes, tmp_path):
    port = free_port()
    retained = {}
    client = subscribed_to_new_broker(processes, tmp_path, port, retained)

    def topics_of(watch):
        return [topic for topic, payload in list(retained.items()) if payload and f"/{watch}/" in topic]

    watches = [{"name": name, "kind": "black"} for name in ("stays", "goes")]
    with Engine(mqtt=f"mqtt://127.0.0.1:{port}", watches=watches):
        eventually(lambda: len(topics_of("goes")) == 3)
    with Engine(mqtt=f"mqtt://127.0.0.1:{port}", watches=watches[:1]):
        eventually(lambda: not topics_of("goes"))
        assert len(topics_of("stays")) == 3
    client.loop_stop()
