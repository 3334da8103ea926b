"""Addresses rebuilt from their harmless parts. A part is shown because it is known to be safe, never by default."""

import re
from pathlib import PurePosixPath
from urllib.parse import SplitResult

from streamseek.common.errors import InvalidInput

HIDDEN = "***"
NETWORK_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "udp", "tcp", "rtp")
HOST_AND_PORT = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?")
# Folders that cameras and servers use, with or without a number. Any other may be a user's name or password.
USUAL_FOLDER = re.compile(
    r"(live|hls|iptv|stream(s|ing)?|[cs](?=\d)|ch|(live)?channels?|picture|current|cam|cameras?|video|media|main|sub|tracks?|profile|isapi|onvif|api|v"
    r"|(axis-)?cgi(-bin)?|axis-media|m?jpe?g|images?|snapshots?|h26[45]|mpeg4|unicast|play(list)?|movie|series|timeshift)"
    r"[_-]?\d{0,3}",
    re.IGNORECASE,
)
USUAL_FILE = re.compile(r"(index|master|mono|playlist|chunklist|manifest|av_stream|realmonitor|\d{0,3})(\.\w+)?")
NAMED_STREAM = re.compile(r"(live|hls|streams?)/[a-z]+[_-]?\d{0,2}")  # as in /live/garden/index.m3u8
# Settings that choose a channel or its quality.
HARMLESS_SETTING = re.compile(
    r"(ch|chn|chid|chan|monitor|channel|cam|camera|stream|(sub|stream)?type|profile|src|action|format|output|(video)?codec"
    r"|res|resolution|quality|fps|unicast|proto|transportmode)"
    r"=(\d{1,4}|\d{2,4}x\d{2,4}|[a-z][a-z_]{0,11}\d{0,3})(\.sdp)?",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"(?<![a-zA-Z0-9+.-])([a-zA-Z0-9+.-]*)://")
# Without a protocol, an address is one word: user:password@host, or a host with a query or a path that is long enough.
_LOGIN = re.compile(r"[^:]*:.+@[\w\[]")
_HOST_AND_PATH = re.compile(r"([a-z\d.-]+\.[a-z]{2,}|\d+(\.\d+){3}|[\w.-]+(?=:))(:\d{2,5})?((/[^/?]*){3}|[^?]*\?.*=)")
_PATH_AND_QUERY = re.compile(r"[\w.-]+/[^?]*\?.*=")


def masked_url(url: SplitResult) -> str:
    credentials, _, host = url.netloc.rpartition("@")
    segments = url.path.split("/")
    if url.scheme.startswith("rtmp") and len(segments) > 1:
        segments[min(len(segments) - 1, 2) :] = [HIDDEN]  # the stream key
    elif len(segments) > 3:
        segments[1:] = _masked_path(segments[1:-1], segments[-1])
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
        rest = text[found.end() :]
        before, space, word = text[: found.start()].rpartition(" ")
        if ":" in word and "@" in rest:  # what looks like a protocol may be the end of a password
            return before + space + (_masked_rest(scheme, f"{word}{rest}") if scheme in NETWORK_SCHEMES else HIDDEN)
        # A password may hold a space. Otherwise one ends the address.
        address, space, remark = (rest, "", "") if "@" in rest else rest.partition(" ")
        shown = _masked_rest(scheme, address) if scheme in NETWORK_SCHEMES else HIDDEN
        return text[: found.end()] + shown + (space + _masked_words(remark) if shown == address else "")
    return _masked_words(text)


def _masked_words(text: str) -> str:
    def masked(word: str) -> str:
        has_login = "@" in word and _LOGIN.match(word)
        is_address = "://" in word or has_login or _HOST_AND_PATH.match(word) or _PATH_AND_QUERY.match(word)
        return _masked_rest("http", word) if is_address else word

    return " ".join(map(masked, text.split(" ")))


def refuse_masked(address: str) -> None:
    """An address as it was listed, with another host say, would replace the real one with a useless one."""
    if re.search(rf"[/?&:=]{re.escape(HIDDEN)}($|[@/?&])", address):
        raise InvalidInput(f"The address holds {HIDDEN} where a secret was hidden. Write it in full.")


def _masked_rest(scheme: str, rest: str) -> str:
    """What follows the protocol. A password may hold any character, so it reaches to the last @."""
    credentials, _, place = rest.rpartition("@")
    if "/" in credentials and ":" not in credentials:
        credentials = ""
        place = rest
    parts = re.fullmatch(r"([^/?#]*)([^?#]*)\??([^#]*)(#.*)?", place)
    if not parts or not HOST_AND_PORT.fullmatch(parts[1]):
        return HIDDEN
    host = f"{HIDDEN}@{parts[1]}" if credentials else parts[1]
    return masked_url(SplitResult(scheme, host, parts[2], parts[3], "")).partition("://")[2]


def _masked_path(folders: list[str], file: str) -> list[str]:
    """IPTV services put /user/password/ somewhere before the channel."""
    stem = PurePosixPath(file).stem
    is_usual_file = bool(USUAL_FILE.fullmatch(file) or USUAL_FOLDER.fullmatch(stem)) and not stem.isdigit()
    if is_usual_file and NAMED_STREAM.fullmatch("/".join(folders)):
        return [*folders, file]
    shown: list[str] = []
    hidden = 0
    for at, folder in enumerate(folders):
        is_password = hidden == 1 and shown[-1] == HIDDEN
        # A long number is the channel only where nothing after it could be.
        is_last = is_usual_file and at == len(folders) - 1 and hidden >= 2
        is_channel = folder.isdigit() and (is_last or len(folder) <= (3 if at else 2))
        is_shown = not is_password and (is_channel or USUAL_FOLDER.fullmatch(folder))
        shown.append(folder if is_shown else HIDDEN)
        hidden += not is_shown
    is_password = hidden == 1 and shown[-1] == HIDDEN and not is_usual_file and not stem.isdigit()
    return [*shown, HIDDEN if is_password else file]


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
