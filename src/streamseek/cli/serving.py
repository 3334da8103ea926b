"""Commands that start a server."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from streamseek.cli import method_options as options
from streamseek.cli.live import RESULT_COLUMNS
from streamseek.cli.output import print_table
from streamseek.cli.streams import SOURCE_HELP

DEMO_QUERY = "a cartoon rabbit"
PortOption = Annotated[int | None, typer.Option(min=0, max=65535, help="The port to listen on.  [default: 8620]")]


def serve(
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...", help=SOURCE_HELP)] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.  [default: 127.0.0.1]")] = None,
    port: PortOption = None,
    data_dir: Annotated[Path | None, typer.Option(help="Where the server keeps its data.")] = None,
    space: options.Space = None,
    memory: options.Memory = None,
    query_form: options.QueryForm = None,
) -> None:
    """Watch streams, and serve the page and the API."""
    _run(
        sources or [], None, host=host, port=port, data_dir=data_dir, space=space, memory=memory, query_form=query_form
    )


def demo(port: PortOption = None) -> None:
    """Play sample clips as live streams, print one search and serve the page."""
    from streamseek.sources.samples import sample_clips

    _run([f"{name}={path}" for name, path in sample_clips().items()], DEMO_QUERY, port=port)


def _run(sources: list[str], first_query: str | None, **given: Any) -> None:
    from streamseek.engine import Engine
    from streamseek.server import serving
    from streamseek.settings import Settings, checked
    from streamseek.sources.naming import name_sources

    settings = checked(Settings, **given)
    named = name_sources(sources)
    with serving.listen(settings.host, settings.port) as listener, Engine(settings) as engine:
        for name, source in named:
            engine.add_stream(name, source.url)
        if first_query:
            engine.wait_for_streams()
            print(f'Searching for "{first_query}":')
            print_table([asdict(result) for result in engine.search(first_query)], RESULT_COLUMNS, "")
        print(f"Open {serving.address_of(listener)} (Ctrl-C stops)", file=sys.stderr, flush=True)
        serving.serve(engine, listener)
