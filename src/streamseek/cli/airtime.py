"""`streamseek airtime`."""

import sys
from datetime import timedelta
from typing import Annotated, Any

import typer

from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call, download, given
from streamseek.cli.groups import with_option_groups
from streamseek.cli.live import Words
from streamseek.cli.options import ExampleOptions, FilterOptions, RefiningOptions, SpanOptions
from streamseek.cli.output import BARS, JsonOption, print_json, print_table, sparkline, with_local_times
from streamseek.common.text import local_time

PLOT_STEPS = 48


@with_option_groups
def airtime(
    query: Words = None,
    *,
    refining: RefiningOptions,
    example: ExampleOptions,
    span: SpanOptions,
    filters: FilterOptions,
    plot: Annotated[bool, typer.Option("--plot", help="Draw when each stream matched.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every stretch as CSV.")] = False,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Add up how long each stream showed or said something, by default over the last hour."""
    asking = given(q=query) | refining.given() | example.uploaded(server) | span.given() | filters.given()
    if as_csv:
        sys.stdout.buffer.writelines(download(server, "airtime.csv", asking))
        return
    reply = call(server, "GET", "airtime", params=asking, timeout=None)
    if as_json:
        print_json(reply)
        return
    print(f"From {local_time(reply['since'])} to {local_time(reply['until'])}\n")
    totals = [
        each | {"airtime": timedelta(seconds=round(each["seconds"])), "share": f"{each['share']:.1%}"}
        for each in reply["streams"]
    ]
    for each in totals:
        each["plot"] = f"|{_plot(reply, each['stream'])}|" if plot else None
    print_table(totals, ("stream", "airtime", "share", "stretches", "plot"), "There are no streams.")
    if stretches := [each | {"seconds": f"{each['end'] - each['start']:.1f}"} for each in reply["stretches"]]:
        print()
        columns = ("stream", "start", "end", "seconds", "score", "zone", "text_from", "text")
        print_table(with_local_times(stretches, "start", "end"), columns, "")
    for warning in reply["warnings"]:
        typer.echo(warning, err=True)


def _plot(reply: dict[str, Any], stream: str) -> str:
    """The share of each step that matched. Any at all gets the lowest bar."""
    step = (reply["until"] - reply["since"]) / PLOT_STEPS
    shares = [0.0] * PLOT_STEPS
    for stretch in (each for each in reply["stretches"] if each["stream"] == stream):
        start, end = ((stretch[edge] - reply["since"]) / step for edge in ("start", "end"))
        for at in range(int(start), min(int(end) + 1, PLOT_STEPS)):
            shares[at] = max(shares[at] + min(end, at + 1) - max(start, at), 1 / (len(BARS) - 1))
    return sparkline(shares)
