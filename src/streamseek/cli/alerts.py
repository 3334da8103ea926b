"""`streamseek alerts`: listing, hearing, judging and clearing them."""

import sys
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call, download, escaped, events, given, link
from streamseek.cli.groups import with_option_groups
from streamseek.cli.options import SpanOptions
from streamseek.cli.output import JsonOption, print_json, print_result, with_local_times
from streamseek.common.errors import InvalidInput
from streamseek.common.text import counted, local_time

app = typer.Typer(invoke_without_command=True)
COLUMNS = ("watch", "stream", "zone", "matched", "text", "started_at", "ended_at", "score", "verdict", "id", "picture")
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Or choose them by the options.")]


@dataclass(frozen=True)
class AlertOptions(SpanOptions):
    watch: Annotated[str | None, typer.Option(help="Only this watch's.")] = None
    stream: Annotated[str | None, typer.Option(help="Only this stream's.")] = None
    verdict: Annotated[str | None, typer.Option(help="Only those judged right, wrong, or none.")] = None


@app.callback()
@with_option_groups
def list_(
    context: typer.Context,
    *,
    filters: AlertOptions,
    include_dismissed: Annotated[bool, typer.Option("--all", help="Dismissed ones too.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="The most alerts to print.  [default: 20]")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print all that fit, as CSV.")] = False,
    follow: Annotated[bool, typer.Option("--follow", help="Print each start and end from now on.")] = False,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Show the newest alerts, or judge, dismiss or delete some."""
    parameters = filters.given() | given(limit=limit, include_dismissed=include_dismissed or None)
    if context.invoked_subcommand:
        if any(
            (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE" for name in context.params
        ):
            raise InvalidInput(f"Put the options after `{context.invoked_subcommand}`.")
    elif follow:
        _print_events(server, parameters, as_json)
    elif as_csv:
        sys.stdout.buffer.writelines(download(server, "alerts.csv", parameters))
    else:
        reply = call(server, "GET", "alerts", params={"limit": 20} | parameters)
        rows = with_local_times(reply["alerts"], "started_at", "ended_at")
        for row in rows:
            row["picture"] = link(server, f"alerts/{row['id']}/picture") if row["has_picture"] else None
        print_result(as_json, reply, rows, (*COLUMNS, *["dismissed"] * include_dismissed), "No alerts.")


def _print_events(server: str, parameters: dict[str, Any], as_json: bool) -> None:
    for message in events(server, "alerts/events", parameters):
        if as_json:
            print_json(message)
        else:
            cells = (message[name] or "" for name in ("event", "watch", "stream", "matched", "id"))
            print(local_time(None), *cells, sep="  ", flush=True)


@app.command()
def right(id: str, server: ServerOption = DEFAULT_SERVER, as_json: JsonOption = False) -> None:
    """Say that an alert was right. Its watch keeps raising such ones."""
    _judge(server, id, True, as_json)


@app.command()
def wrong(id: str, server: ServerOption = DEFAULT_SERVER, as_json: JsonOption = False) -> None:
    """Say that an alert was wrong. Its watch stops making that mistake."""
    _judge(server, id, False, as_json)


def _judge(server: str, id: str, is_right: bool, as_json: bool) -> None:
    alert = call(server, "POST", f"alerts/{escaped(id)}/verdict", json={"right": is_right})
    if as_json:
        print_json(alert)
    else:
        print(f"Marked {alert['verdict']} for the watch {alert['watch']}.")


@app.command()
def undo(id: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Take back the verdict on an alert."""
    call(server, "DELETE", f"alerts/{escaped(id)}/verdict")


@app.command()
@with_option_groups
def dismiss(
    ids: Ids = None,
    *,
    filters: AlertOptions,
    undo: Annotated[bool, typer.Option("--undo", help="List them again.")] = False,
    server: ServerOption = DEFAULT_SERVER,
) -> None:
    """Take alerts off the list. They stay stored, and --all shows them."""
    reply = call(server, "PATCH", "alerts", params=given(id=ids) | filters.given(), json={"dismissed": not undo})
    print(f"{'Brought back' if undo else 'Dismissed'} {counted(reply['count'], 'alert')}.")


@app.command()
@with_option_groups
def delete(ids: Ids = None, *, filters: AlertOptions, server: ServerOption = DEFAULT_SERVER) -> None:
    """Delete alerts for good, with their pictures and clips."""
    reply = call(server, "DELETE", "alerts", params=given(id=ids) | filters.given())
    print(f"Deleted {counted(reply['count'], 'alert')}.")
