"""Talking to a running server."""

from typing import Annotated, Any
from urllib.parse import quote

import typer

from streamseek.errors import StreamseekError, Unavailable

DEFAULT_SERVER = "http://127.0.0.1:8620"
ServerOption = Annotated[str, typer.Option("--server", envvar="STREAMSEEK_SERVER", help="The server's address.")]


def call(server: str, method: str, path: str, *, name: str | None = None, **request: Any) -> Any:
    """The JSON reply of one API route. `name` is appended to the path."""
    import httpx

    url = f"{server.rstrip('/')}/api/{path}" + ("" if name is None else f"/{quote(name, safe='')}")
    try:
        reply = httpx.request(method, url, timeout=60, trust_env=url.startswith("https"), **request)
        body = reply.json() if reply.content else {}
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        raise Unavailable(f"No streamseek server answers at {server}. Start one with `streamseek serve`.") from None
    if reply.is_error:
        raise StreamseekError(body["detail"])
    return body
