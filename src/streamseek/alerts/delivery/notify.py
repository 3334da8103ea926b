"""Alerts through Apprise: e-mail, ntfy, Telegram, Slack and many more."""

import logging
import re
from typing import TYPE_CHECKING, Any

from streamseek.alerts.delivery.refusals import failure_for
from streamseek.common.errors import InvalidInput, Unavailable
from streamseek.common.text import local_time
from streamseek.config.specs import WatchSpec

if TYPE_CHECKING:
    import apprise

STATUS = re.compile(r"error=([45]\d\d)")  # as most of Apprise's services word it
PHRASES = {
    "appears": "shows {}",
    "disappears": "no longer shows {}",
    "arrives": "shows {} arriving",
    "left": "shows {} left with nobody beside it",
    "unusual": "looks unusual",
    "offline": "is offline",
    "black": "is black",
    "frozen": "is frozen",
    "silent": "is silent",
}


def service(url: str) -> apprise.Apprise:
    import apprise

    # It logs addresses, keys included. Its warnings are still made, as only they tell a service's answer.
    logger = logging.getLogger("apprise")
    logger.propagate = False
    logger.setLevel(logging.WARNING)
    # With a time limit of its own it sends on a shared pool, which dead receivers could fill. Its sockets time out.
    notifier = apprise.Apprise(asset=apprise.AppriseAsset(service_timeout=0))
    if not notifier.add(url):
        raise InvalidInput("Apprise does not understand that address. One example is ntfys://ntfy.sh/topic.")
    return notifier


def wording(message: dict[str, Any], watch: WatchSpec) -> str:
    if message["event"] == "test":
        return f"This is a test of the watch {watch.name}."
    place = message["stream"] + (f" ({message['zone']})" if message["zone"] else "")
    if message["event"] == "start":
        what = f"{place} {_happening(message, watch)}"
        date = message["started_at"]
    else:
        what = f"It has ended on {place}"
        date = message["ended_at"]
    zone = f" {watch.time_zone}" if watch.time_zone else ""
    links = (f"\n{kind.title()}: {url}" for kind in ("picture", "clip") if (url := message.get(f"{kind}_url")))
    return f"{what}, {local_time(date, watch.clock)}{zone}. Alert {message['id']}{''.join(links)}"


def _happening(message: dict[str, Any], watch: WatchSpec) -> str:
    words = message.get("matched") or watch.query
    shown = PHRASES[message["kind"]].format(f'"{words}"' if words else "the example")
    if message["kind"] == "disappears" and watch.says:
        return f'{shown} with the words "{watch.says}"' if words else f'no longer says "{watch.says}"'
    if text := message.get("text"):
        return f'{f"{shown} and " if words else ""}says "{text}" ({message["text_from"]})'
    return shown


def notify(url: str, message: dict[str, Any], watch: WatchSpec, picture: bytes | None) -> None:
    from apprise.attachment.memory import AttachMemory

    body = wording(message, watch)
    attachments = [AttachMemory(content=picture, name="alert.jpg", mimetype="image/jpeg")] if picture else []
    for attachment in (*attachments, None):  # many services, as set up by default, take no picture
        if result := service(url).notify(body, message["watch"], body_format="text", attach=attachment):
            return
    if status := STATUS.search(" ".join(entry.message for entry in result.logs())):
        raise failure_for(int(status[1]), "service")
    raise Unavailable("The service cannot be reached, or did not accept the message.")
