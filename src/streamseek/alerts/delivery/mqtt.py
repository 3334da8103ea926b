"""Alerts over MQTT, with each watch announced to Home Assistant as a sensor and a picture."""

import json
import re
import zlib
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from streamseek.common.errors import InvalidInput, Unavailable
from streamseek.ingest.address import with_escaped_credentials

DISCOVERY = "homeassistant"
TIMEOUT_SECONDS = 10


def slug(name: str) -> str:
    """Safe in a topic. A name that had to be changed gets a checksum, so that two never collide."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower())
    return plain if plain == name else f"{plain}_{zlib.crc32(name.encode()):08x}"


class Mqtt:
    """`states` gives each watch's name and whether it has an open alert."""

    def __init__(self, url: str, topic: str, states: Callable[[], dict[str, bool]]) -> None:
        scheme, _, rest = url.partition("://")
        if scheme not in ("mqtt", "mqtts"):
            raise InvalidInput("The MQTT address must look like mqtt://user:password@host:1883, or start with mqtts.")
        address = urlsplit(f"//{with_escaped_credentials(rest)}")
        self._topic = topic
        self._states = states
        self._announced = set[str]()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if address.username:
            client.username_pw_set(unquote(address.username), unquote(address.password or ""))
        if scheme == "mqtts":
            client.tls_set()
        client.will_set(f"{topic}/status", "offline", 1, retain=True)
        client.reconnect_delay_set(1, 30)
        client.connect_timeout = 1.5  # closing waits for an attempt in progress
        client.on_connect = self._connected
        client.on_message = self._found
        client.connect_async(address.hostname or "", address.port or (8883 if scheme == "mqtts" else 1883))

    def start(self) -> None:
        self._client.loop_start()

    def announce(self) -> None:
        """Bring the broker's retained list of watches up to date."""
        states = self._states()
        for name in self._announced - states.keys():
            self._announced.discard(name)
            self._withdraw(slug(name))
        for name in states.keys() - self._announced if self._client.is_connected() else ():
            self._announced.add(name)
            for topic, config in self._discovery(name).items():
                self._client.publish(topic, json.dumps(config), 1, retain=True)
            self._client.publish(f"{self._topic}/{slug(name)}/state", "ON" if states[name] else "OFF", 1, retain=True)

    def send(self, message: dict[str, Any], picture: bytes | None) -> None:
        if not self._client.is_connected():
            raise Unavailable("The broker cannot be reached, or refused the user name or password.")
        base = f"{self._topic}/{slug(message['watch'])}"
        if picture:
            self._client.publish(f"{base}/picture", picture, 1, retain=True)
        self._client.publish(f"{base}/alert", json.dumps(message), 1)
        last = self._client.publish(f"{base}/state", "ON" if message["open_alerts"] else "OFF", 1, retain=True)
        last.wait_for_publish(TIMEOUT_SECONDS)
        if not last.is_published():
            raise Unavailable("The broker did not acknowledge the message.")

    def close(self) -> None:
        self._client.publish(f"{self._topic}/status", "offline", 1, retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _connected(self, client: Client, userdata: Any, flags: Any, reason: Any, properties: Any) -> None:
        if not reason.is_failure:
            client.publish(f"{self._topic}/status", "online", 1, retain=True)
            self._announced -= self._states().keys()
            self.announce()
            # The broker remembers watches that went while this server was stopped.
            client.subscribe(self._config_topic("+", "+"), 1)

    def _found(self, client: Client, userdata: Any, message: MQTTMessage) -> None:
        watch = message.topic.split("/")[-2]
        if message.retain and message.payload and watch not in map(slug, self._states()):
            self._withdraw(watch)

    def _withdraw(self, watch: str) -> None:
        configs = [self._config_topic(kind, watch) for kind in ("binary_sensor", "image")]
        for topic in (*configs, f"{self._topic}/{watch}/state", f"{self._topic}/{watch}/picture"):
            self._client.publish(topic, b"", 1, retain=True)

    def _config_topic(self, kind: str, watch: str) -> str:
        return f"{DISCOVERY}/{kind}/{slug(self._topic)}/{watch}/config"

    def _discovery(self, name: str) -> dict[str, dict[str, Any]]:
        node = slug(self._topic)
        base = f"{self._topic}/{slug(name)}"
        entities = {
            "binary_sensor": {"state_topic": f"{base}/state", "json_attributes_topic": f"{base}/alert"},
            "image": {"image_topic": f"{base}/picture", "content_type": "image/jpeg"},
        }
        common = {
            "name": name,
            "availability_topic": f"{self._topic}/status",
            "device": {"identifiers": [node], "name": self._topic},
        }
        return {
            self._config_topic(kind, slug(name)): common | own | {"unique_id": f"{node}_{slug(name)}_{kind}"}
            for kind, own in entities.items()
        }
