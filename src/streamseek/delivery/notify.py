"""Alerts through Apprise: e-mail, ntfy, Telegram, Slack and many more."""

import logging
from typing import TYPE_CHECKING, Any

from streamseek.errors import InvalidInput, Unavailable
from streamseek.text import local_time

if TYPE_CHECKING:
    import apprise

PHRASES = {
    "appears": "shows {}",
    "disappears": "no longer shows {}",
    "unusual": "looks unusual",
    "offline": "is offline",
    "black": "is black",
    "frozen": "is frozen",
}


def service(url: str) -> "apprise.Apprise":
    import apprise

    logging.getLogger("apprise").disabled = True  # it logs addresses, keys included
    # With a time limit of its own it sends on a shared pool, which dead receivers could fill. Its sockets time out.
    notifier = apprise.Apprise(asset=apprise.AppriseAsset(service_timeout=0))
    if not notifier.add(url):
        raise InvalidInput("Apprise does not understand that address. One example is ntfys://ntfy.sh/topic.")
    return notifier


def notify(url: str, message: dict[str, Any], query: str | None, picture: bytes | None) -> None:
    from apprise.attachment.memory import AttachMemory

    place = message["stream"] + (f" ({message['zone']})" if message["zone"] else "")
    if message["event"] == "start":
        phrase = PHRASES[message["kind"]].format(f'"{query}"' if query else "the example")
        body, date = f"{place} {phrase}", message["started_at"]
    else:
        body, date = f"It has ended on {place}", message["ended_at"]
    body += f", {local_time(date)}. Alert {message['id']}"
    attachment = AttachMemory(content=picture, name="alert.jpg", mimetype="image/jpeg") if picture else None
    if not service(url).notify(body, message["watch"], body_format="text", attach=attachment):
        raise Unavailable("The service cannot be reached, or did not accept the message.")
