"""Alerts through Apprise: e-mail, ntfy, Telegram, Slack and many more."""

import logging
from typing import TYPE_CHECKING, Any

from streamseek.errors import InvalidInput, Unavailable

if TYPE_CHECKING:
    import apprise

PHRASES = {
    "appears": "shows it",
    "disappears": "no longer shows it",
    "unusual": "looks unusual",
    "offline": "is offline",
    "black": "is black",
    "frozen": "is frozen",
}


def service(url: str) -> "apprise.Apprise":
    import apprise

    logging.getLogger("apprise").disabled = True  # it logs addresses, keys included
    notifier = apprise.Apprise()
    if not notifier.add(url):
        raise InvalidInput("Apprise does not understand that address. One example is ntfys://ntfy.sh/topic.")
    return notifier


def notify(url: str, message: dict[str, Any], picture: bytes | None) -> None:
    from apprise.attachment.memory import AttachMemory

    place = message["stream"] + (f" ({message['zone']})" if message["zone"] else "")
    body = f"{place} {PHRASES[message['kind']]}." if message["event"] == "start" else f"It has ended on {place}."
    attachment = AttachMemory(content=picture, name="alert.jpg", mimetype="image/jpeg") if picture else None
    if not service(url).notify(
        f"{body} Alert {message['id']}", message["watch"], body_format="text", attach=attachment
    ):
        raise Unavailable("The service did not accept the message.")
