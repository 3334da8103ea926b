"""Commands for what a running server has recorded, and for erasing the past."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call, download, given
from streamseek.cli.groups import with_option_groups
from streamseek.cli.options import SpanOptions
from streamseek.cli.output import JsonOption, print_json, print_result, with_local_times
from streamseek.common.out_files import write_mp4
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
    print_result(as_json, reply, rows, ("stream", "start", "end", "megabytes"), "Nothing is recorded for that time.")
    if not rows and not any(each["record"] for each in call(server, "GET", "streams")["streams"]):
        typer.echo("`streamseek streams edit NAME --record` turns recording on.", err=True)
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
    write_mp4(out, download(server, "recording", {"stream": stream, "original": original} | span.given()))
    print(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).")


@with_option_groups
def erase(
    stream: Annotated[str | None, typer.Argument(help="[default: all]")] = None,
    *,
    span: SpanOptions,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first, as it does in a terminal.")] = False,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Delete for good the history, alerts, verdicts and recordings of a stream, a stretch of time, or both."""
    if not yes and sys.stdin.isatty() and (stream or span.given()):
        times = "".join(f" {name} {value}" for name, value in span.given().items())
        typer.confirm(f"Delete for good all that is stored of {stream or 'every stream'}{times}?", abort=True)
    erased = call(server, "DELETE", "past", params=given(stream=stream) | span.given(), timeout=None)
    if as_json:
        print_json(erased)
    else:
        counts = ", ".join(counted(erased[f"{noun}s"], noun) for noun in ("alert", "verdict", "moment", "passage"))
        print(f"Erased {counts} and {erased['recorded_seconds']:.0f} s of recordings.")
