"""A watch's receivers: checking them, hiding their secrets, and sending to the right one."""

import contextlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from streamseek.delivery import notify, webhook
from streamseek.delivery.mqtt import Mqtt
from streamseek.errors import InvalidInput, StreamseekError
from streamseek.sources.address import HIDDEN, parse_source, refuse_masked
from streamseek.specs import WatchSpec
from streamseek.store.alerts import AlertStore, Delivery


def check_receivers(spec: WatchSpec) -> None:
    if spec.webhook is not None and not parse_source(spec.webhook).url.startswith(("http://", "https://")):
        raise InvalidInput("A webhook must start with http:// or https://.")
    for url in spec.notify:
        notify.service(url)


def shown_receivers(spec: WatchSpec) -> dict[str, Any]:
    """A webhook's path is often its key, and an Apprise address may hold one anywhere."""
    hook = urlsplit(parse_source(spec.webhook).shown) if spec.webhook else None
    return {
        "webhook": f"{hook.scheme}://{hook.netloc}/{HIDDEN}" if hook else None,
        "notify": tuple(f"{url.partition('://')[0]}://{HIDDEN}" for url in spec.notify),
    }


def with_secrets_of(before: WatchSpec, edited: WatchSpec) -> WatchSpec:
    """A client that sends back what was listed must not overwrite an address with its mask."""
    shown, urls = shown_receivers(before), list(edited.notify)
    for mask in set(shown["notify"]) & set(urls):
        hidden = [url for url, own in zip(before.notify, shown["notify"]) if own == mask]
        if len(hidden) != urls.count(mask):
            raise InvalidInput(f"It is unclear which address {mask} stands for. Write those to keep in full.")
        urls = [hidden.pop(0) if url == mask else url for url in urls]
    hook = before.webhook if edited.webhook == shown["webhook"] else edited.webhook
    for address in {hook or "", *urls} - {before.webhook, *before.notify}:
        refuse_masked(address)
    return edited.model_copy(update={"webhook": hook, "notify": tuple(urls)})


class Receivers:
    """Addresses are looked up at each attempt, so correcting a watch also redirects what it still owes."""

    def __init__(self, watches: Mapping[str, WatchSpec], store: AlertStore, mqtt: Mqtt | None) -> None:
        self._watches, self._store, self._mqtt = watches, store, mqtt

    def channels(self, watch: str, event: str) -> list[str]:
        if not (spec := self._watches.get(watch)):
            return []
        own = ["webhook"] * bool(spec.webhook) + [f"notify:{number}" for number in range(len(spec.notify))]
        return own * (event == "start" or spec.notify_end) + ["mqtt"] * bool(self._mqtt)

    def send(self, delivery: Delivery) -> None:
        message = delivery.message
        spec = self._watches.get(message["watch"])
        if not spec or delivery.channel not in self.channels(spec.name, "start"):
            return
        if delivery.channel == "webhook":
            webhook.post(parse_source(spec.webhook or "").url, delivery)
            return
        picture = None
        with contextlib.suppress(StreamseekError):
            picture = self._store.media(message["id"], "picture")
        if self._mqtt and delivery.channel == "mqtt":
            self._mqtt.send(message, picture)
        else:
            notify.notify(spec.notify[int(delivery.channel.partition(":")[2])], message, spec.query, picture)
