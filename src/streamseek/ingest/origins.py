"""Which headers may go where. A secret stays with the origin that it was given for."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

Headers = tuple[tuple[str, str], ...]
# These say who is asking and prove nothing, and a stream's other hosts often insist on them.
PUBLIC_HEADERS = ("user-agent", "referer", "origin", "accept", "accept-language")
USUAL_PORTS = {"rtsp": 554, "rtsps": 322, "rtmp": 1935, "rtmps": 443, "http": 80, "https": 443}


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname or ''}:{parts.port or USUAL_PORTS.get(parts.scheme, '')}"


def may_have_secrets(url: str, given_for: str) -> bool:
    """At the same origin, or at the same host after an upgrade to HTTPS."""
    origin = origin_of(url)
    own = origin_of(given_for)
    host = own.partition("://")[2].rpartition(":")[0]
    return origin == own or (own, origin) == (f"http://{host}:80", f"https://{host}:443")


def headers_for(url: str, headers: Iterable[tuple[str, str]], given_for: str) -> Headers:
    return tuple(headers) if may_have_secrets(url, given_for) else public_headers(headers)


def with_login_of(given_for: str, url: str) -> str:
    """`url` with the other address's user name and password, if it may have them and has none of its own."""
    login = urlsplit(given_for).netloc.rpartition("@")[0]
    parts = urlsplit(url)
    takes_it = login and "@" not in parts.netloc and may_have_secrets(url, given_for)
    return parts._replace(netloc=f"{login}@{parts.netloc}").geturl() if takes_it else url


def public_headers(headers: Iterable[tuple[str, str]]) -> Headers:
    return tuple((name, value) for name, value in headers if name.lower() in PUBLIC_HEADERS)


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
