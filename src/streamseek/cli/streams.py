"""`streamseek streams`: the streams of a running server."""

from typing import Annotated

import typer

from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call
from streamseek.cli.output import JsonOption, print_json, print_table

app = typer.Typer(help="Add, list or remove the streams of a running server.", no_args_is_help=True)
SOURCE_HELP = "A URL, a device or a file, with `name=` in front to name it."


@app.command()
def add(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=SOURCE_HELP)],
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Start watching streams."""
    from streamseek.sources.naming import name_sources

    taken = [stream["name"] for stream in call(server, "GET", "streams")["streams"]]
    named = name_sources(sources, taken)
    added = [call(server, "POST", "streams", json={"name": name, "url": source.url}) for name, source in named]
    print_json({"streams": added}) if as_json else print_table(added, ("name", "state", "url"), "")


@app.command("list")
def list_(server: ServerOption = DEFAULT_SERVER, as_json: JsonOption = False) -> None:
    """Show each stream's state, and its error if it has one."""
    reply = call(server, "GET", "streams")
    print_json(reply) if as_json else print_table(reply["streams"], ("name", "state", "url", "error"), "No streams.")


@app.command()
def remove(name: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Stop watching a stream."""
    call(server, "DELETE", "streams", name=name)
