"""Addresses rebuilt from their harmless parts. A part is shown because it is known to be safe, never by default."""

import re
from pathlib import PurePosixPath
from urllib.parse import SplitResult

from streamseek.errors import InvalidInput

HIDDEN = "***"
NETWORK_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "udp", "tcp", "rtp")
HOST_AND_PORT = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?")
# Folders that cameras and servers use, with or without a number. Any other may be a user's name or password.
USUAL_FOLDER = re.compile(
    r"(live|hls|stream(s|ing)?|ch|channels?|cam|cameras?|video|media|main|sub|tracks?|profile|isapi|onvif|api|v"
    r"|(axis-)?cgi(-bin)?|axis-media|m?jpe?g|images?|snapshots?|h26[45]|mpeg4|unicast|play(list)?|movie|series|timeshift)"
    r"[_-]?\d{0,3}",
    re.IGNORECASE,
)
PLAIN_NAME = re.compile(r"[a-z]+[_-]?\d{0,2}")
# Settings that choose a channel or its quality.
HARMLESS_SETTING = re.compile(
    r"(ch|chn|chan|channel|cam|camera|stream|(sub|stream)?type|profile|src|action|format|output|(video)?codec"
    r"|res|resolution|quality|fps|unicast|proto|transportmode)"
    r"=(\d{1,4}|\d{2,4}x\d{2,4}|[a-z][a-z_]{0,11}\d{0,3})(\.sdp)?",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"(?<![a-zA-Z0-9+.-])([a-zA-Z0-9+.-]*)://")
_USER_AND_PASSWORD = re.compile(r"(?<![^\s:])[^\s:]+:\S")
_HOST_AND_PATH = re.compile(r"(?<![\w.-])[\w-]+((\.[\w-]+)+(:\d+)?|:\d{2,5})[/?]")


def masked_url(url: SplitResult) -> str:
    credentials, _, host = url.netloc.rpartition("@")
    segments = url.path.split("/")
    if url.scheme.startswith("rtmp") and len(segments) > 1:
        segments[min(len(segments) - 1, 2) :] = [HIDDEN]  # the stream key
    elif len(segments) > 3:
        segments[1:-1] = _masked_folders(segments[1:-1], segments[-1])
    path = "/".join(map(_masked_segment, segments))
    query = f"?{_masked_settings(url.query)}" if url.query else ""
    return f"{url.scheme}://{HIDDEN + '@' if credentials else ''}{host}{path}{query}"


def masked_text(text: str) -> str:
    """Text that may be an address or end in one, however mistyped. Other text comes back as it is."""
    stem, _, number = text.rpartition("-")
    was_masked_then_numbered = number.isdigit() and HIDDEN in stem and _masked_text(stem) == stem
    return text if was_masked_then_numbered else _masked_text(text)


def _masked_text(text: str) -> str:
    if found := _SCHEME.search(text):
        scheme = found[1].lower()
        rest = _masked_rest(scheme, text[found.end() :]) if scheme in NETWORK_SCHEMES else HIDDEN
        return text[: found.end()] + rest
    if found := _USER_AND_PASSWORD.search(text.rpartition("@")[0]) or _HOST_AND_PATH.search(text):
        return text[: found.start()] + _masked_rest("http", text[found.start() :])
    return text


def refuse_masked(address: str) -> None:
    """An address as it was listed, with another host say, would replace the real one with a useless one."""
    if re.search(rf"[/?&]{re.escape(HIDDEN)}($|[@/?&])", address):
        raise InvalidInput(f"The address holds {HIDDEN} where a secret was hidden. Write it in full.")


def _masked_rest(scheme: str, rest: str) -> str:
    """What follows the protocol. A password may hold any character, so it reaches to the last @."""
    credentials, _, place = rest.rpartition("@")
    if "/" in credentials and ":" not in credentials:
        credentials, place = "", rest
    parts = re.fullmatch(r"([^/?#]*)([^?#]*)\??([^#]*)(#.*)?", place)
    if not parts or not HOST_AND_PORT.fullmatch(parts[1]):
        return HIDDEN
    host = f"{HIDDEN}@{parts[1]}" if credentials else parts[1]
    return masked_url(SplitResult(scheme, host, parts[2], parts[3], "")).partition("://")[2]


def _masked_folders(folders: list[str], file: str) -> list[str]:
    """IPTV services put /user/password/ somewhere before the channel."""
    unusual = [folder for folder in folders if not USUAL_FOLDER.fullmatch(folder)]
    if len(unusual) == 1 and PLAIN_NAME.fullmatch(unusual[0]) and not PurePosixPath(file).stem.isdigit():
        return folders  # as in /live/garden/index.m3u8
    shown: list[str] = []
    hidden = 0
    for folder in folders:
        hidden += shown[-1:] == [HIDDEN]
        is_password = hidden == 1 and shown[-1] == HIDDEN
        is_channel = folder.isdigit() and (hidden >= 2 or (len(folder) <= 3 and bool(shown)))
        shown.append(folder if not is_password and (is_channel or USUAL_FOLDER.fullmatch(folder)) else HIDDEN)
    return shown


def _masked_segment(segment: str) -> str:
    """Some cameras put settings, or a generated key, in the path."""
    if set(segment) & set("=&;:|"):
        return _masked_settings(segment)
    stem = PurePosixPath(segment).stem
    is_words = stem.replace("_", "").replace("-", "").isalpha() and stem[1:] == stem[1:].lower()
    return segment if len(stem) < 16 or is_words else HIDDEN


def _masked_settings(settings: str) -> str:
    parts = re.split(r"[&;]|_(?=channel=|stream=)", settings)
    shown = [part for part in parts if HARMLESS_SETTING.fullmatch(part)]
    return "&".join(shown + [HIDDEN] * (len(shown) < len(parts)))
