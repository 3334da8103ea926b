"""A watch's receivers: checking them, hiding their secrets, and sending to the right one."""

import hashlib
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from streamseek.alerts.delivery import notify, webhook
from streamseek.alerts.delivery.admission import turn_at
from streamseek.alerts.delivery.mqtt import Mqtt
from streamseek.alerts.delivery.outbox import Delivery, Route
from streamseek.alerts.delivery.refusals import NoReceiver
from streamseek.common.errors import InvalidInput
from streamseek.common.masking import HIDDEN, refuse_masked
from streamseek.config.specs import WatchSpec
from streamseek.ingest.address import parse_source


def check_receivers(spec: WatchSpec, before: WatchSpec | None = None) -> None:
    for address in {spec.webhook, *spec.notify} - ({before.webhook, *before.notify} if before else set()):
        refuse_masked(address or "")
    if spec.webhook is not None:
        if not spec.webhook.strip().lower().startswith(("http://", "https://")):
            raise InvalidInput("A webhook must start with http:// or https://.")
        parse_source(spec.webhook)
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
    shown = shown_receivers(before)
    urls = list(edited.notify)
    for mask in set(shown["notify"]) & set(urls):
        hidden = [url for url, own in zip(before.notify, shown["notify"]) if own == mask]
        if len(hidden) != urls.count(mask):
            raise InvalidInput(f"It is unclear which address {mask} stands for. Write those to keep in full.")
        urls = [hidden.pop(0) if url == mask else url for url in urls]
    hook = before.webhook if edited.webhook == shown["webhook"] else edited.webhook
    return edited.model_copy(update={"webhook": hook, "notify": tuple(urls)})


def apprise_channels(spec: WatchSpec) -> dict[str, str]:
    """Each address by a name that holds no secret, and does not change with its place in the list."""
    return {f"notify:{hashlib.sha256(url.encode()).hexdigest()[:12]}": url for url in spec.notify}


class Receivers:
    """Addresses are looked up at each attempt, so correcting a watch also redirects what it still owes."""

    def __init__(
        self, spec_of: Callable[[str], WatchSpec | None], picture_of: Callable[[str], bytes | None], mqtt: Mqtt | None
    ) -> None:
        self._spec_of = spec_of
        self._picture_of = picture_of
        self._mqtt = mqtt

    def routes(self, watch: str, event: str) -> tuple[list[Route], tuple[str, ...]]:
        """Who is to hear of this event, and the watch's Apprise channels."""
        if not (spec := self._spec_of(watch)):
            return [], ()
        peers = tuple(apprise_channels(spec))
        channels = ["webhook"] * bool(spec.webhook) + [*peers] if event == "start" or spec.notify_end else []
        return [Route(watch, channel) for channel in channels + ["mqtt"] * bool(self._mqtt)], peers

    def send(self, delivery: Delivery) -> None:
        kind = delivery.route.kind
        if spec := self._spec_of(delivery.route.watch):
            delivery.message = delivery.message | {"watch": spec.name}  # which may be new
        message = delivery.message
        if spec and kind == "webhook" and spec.webhook:
            address = parse_source(spec.webhook).url
            with turn_at(address):
                webhook.post(address, delivery)
        elif spec and kind == "mqtt" and self._mqtt:
            self._mqtt.send(message, self._picture_of(message["id"]))
        elif spec and kind == "notify" and (url := _apprise_address(spec, delivery)):
            picture = self._picture_of(message["id"])
            with turn_at(url):
                notify.notify(url, message, spec, picture)
        else:
            raise NoReceiver


def _apprise_address(spec: WatchSpec, delivery: Delivery) -> str | None:
    """Its own, or the one that has taken its place. None if it was removed and nothing was added."""
    current = apprise_channels(spec)
    own = delivery.route.channel
    if own in current:
        return current[own]
    removed = [channel for channel in delivery.peers if channel not in current]
    added = [url for channel, url in current.items() if channel not in delivery.peers]
    return added[min(removed.index(own), len(added) - 1)] if added and own in removed else None
