"""Talking to a running server."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer

from streamseek.cli import transport
from streamseek.common.errors import Unavailable
from streamseek.common.limits import MAX_UPLOAD_BYTES

DEFAULT_SERVER = "http://127.0.0.1:8620"
ServerOption = Annotated[
    str,
    typer.Option("--server", envvar="STREAMSEEK_SERVER", help="Its address. A token goes in STREAMSEEK_SERVER_TOKEN."),
]


def call(server: str, method: str, path: str, *, name: str | None = None, **request: Any) -> Any:
    """The JSON reply of one API route. `name` is appended to the path."""
    with transport.reply_to(server, method, path if name is None else f"{path}/{escaped(name)}", **request) as reply:
        return json.loads(reply.read() or "{}")


def escaped(name: str) -> str:
    return quote(name, safe="")


def events(server: str, path: str, parameters: dict[str, Any]) -> Iterator[Any]:
    with transport.reply_to(server, "GET", path, params=parameters) as reply:
        yield from (json.loads(line[5:]) for line in reply if line.startswith(b"data:"))
    raise Unavailable("The server has stopped.")


def download(server: str, path: str, parameters: dict[str, Any]) -> Iterator[bytes]:
    """With no limit on the wait, since the server may have to convert it first."""
    with transport.reply_to(server, "GET", path, params=parameters, timeout=None) as reply:
        yield from transport.pieces_of(reply)


def upload_example(server: str, image: Path | None) -> str | None:
    if not image:
        return None
    from streamseek.common.user_files import read_bytes

    return call(server, "POST", "examples", content=read_bytes(image, MAX_UPLOAD_BYTES))["example"]


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def link(server: str, path: str) -> str:
    """For printing, so without any password in the server's address."""
    scheme, _, rest = transport.address_of(server).partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}/api/{path}"
