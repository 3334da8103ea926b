"""What a user typed as a source, understood once: what to open, and what may be shown."""

import os
import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from streamseek.common.errors import InvalidInput
from streamseek.common.masking import HOST_AND_PORT, NETWORK_SCHEMES, masked_text, masked_url
from streamseek.ingest.origins import Headers

DEVICE_FORMATS = ("v4l2", "avfoundation", "dshow")
NEEDS_PROTOCOL = "An address starts with its protocol, as in rtsp://host/path."
HOW_TO_ESCAPE = "In a password or path write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25."


class SourceKind(StrEnum):
    FILE = "file"
    DEVICE = "device"
    NETWORK = "network"


@dataclass(frozen=True)
class Source:
    kind: SourceKind
    url: str = field(repr=False)  # may hold secrets
    shown: str  # holds none
    headers: Headers = field(default=(), repr=False)
    verify_tls: bool = True
    hardware_decoder: str | None = None
    with_sound: bool = True
    confined: bool = False  # a file that must not lead on to other files

    @property
    def suggested_name(self) -> str:
        if self.kind is SourceKind.NETWORK:
            return urlsplit(self.shown).hostname or "stream"
        return Path(self.shown).stem


def parse_source(text: str) -> Source:
    """No message here quotes a text that could be a mistyped address, since it may hold a password."""
    text = text.strip()
    if not text or not text.isprintable():
        raise InvalidInput("The source is empty, or holds a line break or control character.")
    scheme, separator, rest = text.partition("://")
    scheme = scheme.lower()
    if separator and scheme in NETWORK_SCHEMES:
        url = urlsplit(f"{scheme}://{with_escaped_credentials(rest)}")
        return Source(SourceKind.NETWORK, url.geturl(), masked_url(url))
    if separator and scheme == "file":
        return _local(unquote(rest))
    if separator and scheme == "srt":
        raise InvalidInput(
            "SRT cannot be read directly. Relay it with `ffmpeg -i srt://HOST:PORT -c copy -f mpegts "
            "udp://127.0.0.1:5000` and add udp://127.0.0.1:5000, or pull it into mediamtx and add its RTSP address."
        )
    if separator:
        raise InvalidInput(f"That kind of address is not supported. Use one of: {', '.join(NETWORK_SCHEMES)}.")
    if ":" in text and (scheme := text.partition(":")[0].lower()) in NETWORK_SCHEMES:
        raise InvalidInput(f"An address has two slashes after its protocol, as in {scheme}://host/path.")
    if text.partition(":")[0] in DEVICE_FORMATS:
        return Source(SourceKind.DEVICE, text, text)
    return _local(text)


def _local(text: str) -> Source:
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (never raises)
    if text.startswith("/dev/video"):
        return Source(SourceKind.DEVICE, f"v4l2:{text}", text)
    # What is no file may be an address without its protocol.
    word = text.replace(" ", "%20")
    is_safe = os.path.exists(path) or masked_text(word) == word  # noqa: PTH110 (never raises)
    return Source(SourceKind.FILE, str(path), str(path) if is_safe else masked_text(word))


def require_present(source: Source) -> None:
    """A file that is missing now is a typing mistake, so it is refused instead of retried."""
    if source.kind is not SourceKind.FILE:
        return
    try:
        if Path(source.url).is_file():
            return
        if Path(source.url).is_dir():
            raise InvalidInput(f"{source.shown} is a folder. Name the files in it.")
    except OSError:
        raise InvalidInput("The source is neither an address nor a file that can be read.") from None
    if source.shown != source.url or set(source.url[2:]) & set(":@?="):
        raise InvalidInput(f"There is no such file. {NEEDS_PROTOCOL}")
    raise InvalidInput(f"There is no such file: {source.shown}")


def with_escaped_credentials(rest: str) -> str:
    """Accept a password typed raw or percent-encoded, wherever only one reading names a host."""
    readings = [at for at in range(len(rest)) if rest[at] == "@" and _could_end_credentials(rest, at)]
    if _starts_with_host(rest):
        readings.append(-1)
    # An @ that the reading leaves in the path may be the true end of a password, which would then be shown.
    if not readings or (max(readings) < rest.rfind("@") and _could_hold_password(rest)):
        raise InvalidInput(f"The address has no valid host and port. {HOW_TO_ESCAPE}")
    if len(readings) > 1:
        raise InvalidInput(f"The address can be read in more than one way. {HOW_TO_ESCAPE}")
    if readings[0] <= 0:
        return rest[readings[0] + 1 :]
    user, colon, password = rest[: readings[0]].partition(":")
    return f"{_escaped(user)}{colon}{_escaped(password)}{rest[readings[0] :]}"


def _could_hold_password(rest: str) -> bool:
    user, colon, _ = rest[: rest.rfind("@")].partition(":")
    return bool(colon) and not set(user) & set("/?#[")


def _could_end_credentials(rest: str, at: int) -> bool:
    user = rest[:at].partition(":")[0]
    return not set(user) & set("/?#[") and _starts_with_host(rest[at + 1 :])


def _starts_with_host(rest: str) -> bool:
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    try:
        return bool(HOST_AND_PORT.fullmatch(authority)) and urlsplit(f"//{authority}").port != 0
    except ValueError:
        return False


def _escaped(text: str) -> str:
    already_encoded = not set(text) & set("@/?#") and not re.search(r"%(?![0-9a-fA-F]{2})", text)
    return quote(text, safe="%" if already_encoded else "")
