"""Talking to a running server."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote, urlsplit

import typer

from streamseek.common.errors import StreamseekError, Unavailable
from streamseek.common.limits import MAX_UPLOAD_BYTES
from streamseek.ingest.origins import is_loopback
from streamseek.server.local_pass import read_pass

if TYPE_CHECKING:
    import httpx

DEFAULT_SERVER = "http://127.0.0.1:8620"
ServerOption = Annotated[
    str,
    typer.Option("--server", envvar="STREAMSEEK_SERVER", help="Its address. A token goes in STREAMSEEK_SERVER_TOKEN."),
]


def call(server: str, method: str, path: str, *, name: str | None = None, **request: Any) -> Any:
    """The JSON reply of one API route. `name` is appended to the path."""
    with _reply(server, method, path if name is None else f"{path}/{escaped(name)}", **request) as reply:
        return reply.json() if reply.read() else {}


def escaped(name: str) -> str:
    return quote(name, safe="")


def events(server: str, path: str, parameters: dict[str, Any]) -> Iterator[Any]:
    with _reply(server, "GET", path, params=parameters) as reply:
        yield from (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:"))
    raise Unavailable("The server has stopped.")


def download(server: str, path: str, parameters: dict[str, Any]) -> Iterator[bytes]:
    """With no limit on the wait, since the server may have to convert it first."""
    with _reply(server, "GET", path, params=parameters, timeout=None) as reply:
        yield from reply.iter_bytes()


def upload_example(server: str, image: Path | None) -> str | None:
    if not image:
        return None
    from streamseek.common.user_files import read_bytes

    return call(server, "POST", "examples", content=read_bytes(image, MAX_UPLOAD_BYTES))["example"]


def is_local(server: str) -> bool:
    return is_loopback(urlsplit(_address(server)).hostname)


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def link(server: str, path: str) -> str:
    """For printing, so without any password in the server's address."""
    scheme, _, rest = _address(server).partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}/api/{path}"


def _address(server: str) -> str:
    return (server if "://" in server else f"http://{server}").rstrip("/")


@contextlib.contextmanager
def _reply(server: str, method: str, path: str, timeout: float | None = 60, **request: Any) -> Iterator[httpx.Response]:
    import httpx

    # Not STREAMSEEK_TOKEN: a server started from the same shell would take that as its own, and keep an old one alive.
    url = _address(server)
    token = os.environ.get("STREAMSEEK_SERVER_TOKEN")
    secure = url.startswith("https")
    try:
        bearer = token or (read_pass(urlsplit(url).port or 80) if is_local(server) else None)
        headers = {"Authorization": f"Bearer {bearer.strip()}"} if bearer else {}
        # Plain HTTP needs no certificates, which are slow to load, and must not go through a proxy.
        with httpx.stream(
            method, f"{url}/api/{path}", headers=headers, timeout=timeout, trust_env=secure, verify=secure, **request
        ) as reply:
            if reply.status_code == httpx.codes.UNAUTHORIZED and token:
                raise StreamseekError("The server refused the token in STREAMSEEK_SERVER_TOKEN.")
            if reply.status_code == httpx.codes.UNAUTHORIZED:
                raise StreamseekError(
                    "The server needs a token. Put the content of its data folder's `token` in STREAMSEEK_SERVER_TOKEN."
                )
            if reply.is_error:
                raise StreamseekError(json.loads(reply.read())["detail"])
            yield reply
    except httpx.RemoteProtocolError:
        raise Unavailable("The server broke off its reply.") from None
    except httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError:
        shown = url.rpartition("@")[2]
        raise Unavailable(f"No streamseek server answers at {shown}. Start one with `streamseek serve`.") from None
