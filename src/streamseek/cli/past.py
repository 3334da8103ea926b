"""Commands for what a running server has recorded, and for erasing the past."""

from pathlib import Path
from typing import Annotated

import typer

from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call, download, given
from streamseek.cli.groups import with_option_groups
from streamseek.cli.options import SpanOptions
from streamseek.cli.output import JsonOption, print_json, print_result, with_local_times
from streamseek.common.out_files import write_chunks
from streamseek.common.text import counted


@with_option_groups
def recordings(
    stream: Annotated[str | None, typer.Argument(help="[default: all]")] = None,
    *,
    span: SpanOptions,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Show what is recorded."""
    reply = call(server, "GET", "recordings", params=given(stream=stream) | span.given())
    rows = with_local_times(reply["recordings"], "start", "end")
    rows = [row | {"megabytes": f"{row['bytes'] / 1e6:.1f}"} for row in rows]
    empty = "Nothing is recorded for that time. `streams edit NAME --record` turns recording on."
    print_result(as_json, reply, rows, ("stream", "start", "end", "megabytes"), empty)
    for warning in call(server, "GET", "status")["warnings"]:
        typer.echo(warning, err=True)


@with_option_groups
def export(
    stream: str,
    out: Annotated[Path, typer.Option(help="The MP4 file to write.")],
    *,
    span: SpanOptions,
    original: Annotated[bool, typer.Option("--original", help="Keep a codec that browsers cannot play.")] = False,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Save a stretch of a stream's recordings as an MP4 file."""
    write_chunks(out, download(server, "recording", {"stream": stream, "original": original} | span.given()))
    print(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).")


@with_option_groups
def erase(
    stream: Annotated[str | None, typer.Argument(help="[default: all]")] = None,
    *,
    span: SpanOptions,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Delete for good the history, alerts, verdicts and recordings of a stream, a stretch of time, or both."""
    erased = call(server, "DELETE", "past", params=given(stream=stream) | span.given(), timeout=None)
    if as_json:
        print_json(erased)
    else:
        counts = ", ".join(counted(erased[f"{noun}s"], noun) for noun in ("alert", "verdict", "moment"))
        print(f"Erased {counts} and {erased['recorded_seconds']:.0f} s of recordings.")
