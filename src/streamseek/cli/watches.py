"""`streamseek watch`."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from streamseek.cli import verdicts
from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call, escaped, given
from streamseek.cli.groups import OptionGroup, with_option_groups
from streamseek.cli.options import ExampleOptions, RefiningOptions, StreamFilter, TagFilter, ZoneFilter
from streamseek.cli.output import JsonOption, print_json, print_result, print_table, with_local_times
from streamseek.common.text import counted, local_time

app = typer.Typer(help="Standing queries that raise alerts.", no_args_is_help=True)
COLUMNS = (
    "name",
    "kind",
    "query",
    "says",
    "has_image",
    "exclude",
    "streams",
    "tags",
    "zones",
    "hours",
    "time_zone",
    "sensitivity",
    "paused",
    "verdicts",
    "open_alerts",
    "webhook",
    "notify",
    "error",
)
KIND_HELP = "appears (default), disappears, arrives, left, unusual, offline, black, frozen or silent."


@dataclass(frozen=True)
class RuleOptions(RefiningOptions):
    kind: Annotated[str | None, typer.Option(help=KIND_HELP)] = None
    tags: TagFilter = None
    streams: StreamFilter = None
    zones: ZoneFilter = None
    sensitivity: Annotated[
        float | None, typer.Option(help="From 0 to 1; higher raises more alerts.  [default: 0.5]")
    ] = None
    min_seconds: Annotated[float | None, typer.Option(help="How long it must last.")] = None
    cooldown_seconds: Annotated[
        float | None, typer.Option(help="How long a stream stays quiet after an alert has ended.")
    ] = None
    hours: Annotated[str | None, typer.Option(help="When alerts may start, such as 22:00-06:00.")] = None
    time_zone: Annotated[
        str | None, typer.Option(help="Of --hours, such as Europe/Berlin.  [default: the server's]")
    ] = None


@dataclass(frozen=True)
class ReceiverOptions(OptionGroup):
    webhook: Annotated[str | None, typer.Option(help="A URL to POST each alert to.")] = None
    notify: Annotated[list[str] | None, typer.Option(help="An Apprise URL. Repeatable.")] = None
    notify_end: Annotated[bool | None, typer.Option(help="Also tell the receivers when an alert ends.")] = None


@app.command()
@with_option_groups
def add(
    name: str,
    query: Annotated[str | None, typer.Argument(help="What to look for.  [default: the name, without --says]")] = None,
    *,
    example: ExampleOptions,
    rule: RuleOptions,
    receivers: ReceiverOptions,
    preview: Annotated[bool, typer.Option("--preview", help="Only say how often it would have fired.")] = False,
    since: Annotated[str | None, typer.Option(help="Preview from then, such as 2h. Implies --preview.")] = None,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Start a watch, or preview it against history."""
    if (
        query is None
        and (rule.kind or "appears").lower() in ("appears", "disappears", "arrives", "left")
        and not (example.given() or rule.says)
    ):
        query = name
    body = given(query=query) | rule.given() | example.uploaded(server)
    if preview or since:
        _print_preview(call(server, "POST", "previews", json=body | given(since=since)), as_json)
    else:
        added = call(server, "POST", "watches", json=body | receivers.given() | {"name": name})
        _print_watch(added, as_json)


def _print_watch(watch: dict[str, Any], as_json: bool) -> None:
    print_result(as_json, watch, [watch], COLUMNS, "")
    for warning in watch.get("warnings", ()):
        typer.echo(warning, err=True)


def _print_preview(trial: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(trial)
    elif trial["since"] is None:
        print("No stored history fits its streams, tags and zones.")
    else:
        print(f"This would have fired {counted(trial['count'], 'time')} since {local_time(trial['since'])}.")
        if trial["count_without_verdicts"] != trial["count"]:
            print(f"Without its verdicts, {counted(trial['count_without_verdicts'], 'time')}.")
        rows = with_local_times(trial["alerts"], "start", "end")
        print_table(rows, ("stream", "zone", "start", "end", "score", "moment", "text"), "")


@app.command()
@with_option_groups
def edit(
    name: str,
    query: Annotated[str | None, typer.Option(help="What to look for.")] = None,
    *,
    rule: RuleOptions,
    receivers: ReceiverOptions,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Change a watch. Each option replaces what was there, and an empty one removes it."""
    changes = {field: _without_empty(value) for field, value in (rule.given() | receivers.given()).items()}
    changes |= given(query=query)
    edited = call(server, "PATCH", "watches", name=name, json=changes)
    _print_watch(edited, as_json)


def _without_empty(value: Any) -> Any:
    if isinstance(value, list):
        return [*filter(None, value)]
    return None if value == "" else value


@app.command("list")
def list_(server: ServerOption = DEFAULT_SERVER, as_json: JsonOption = False) -> None:
    """Show each watch, and any trouble with its receivers."""
    reply = call(server, "GET", "watches")
    print_result(as_json, reply, reply["watches"], COLUMNS, "No watches.")


@app.command("preview")
@with_option_groups
def preview_(
    name: str,
    since: Annotated[str | None, typer.Option(help="From then, such as 2h.")] = None,
    *,
    rule: RuleOptions,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Say how often a watch would have fired, with its verdicts and without. Options try out an edit."""
    _print_preview(call(server, "POST", "previews", json=given(watch=name, since=since) | rule.given()), as_json)


@app.command()
def pause(name: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Have a watch raise nothing until it is resumed."""
    call(server, "PATCH", "watches", name=name, json={"paused": True})


@app.command()
def resume(name: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Start a paused watch again."""
    call(server, "PATCH", "watches", name=name, json={"paused": False})


@app.command()
def test(name: str, server: ServerOption = DEFAULT_SERVER, as_json: JsonOption = False) -> None:
    """Send a test message to each of a watch's receivers. It fails if any does."""
    reply = call(server, "POST", f"watches/{escaped(name)}/test")
    print_result(as_json, reply, reply["receivers"], ("receiver", "ok", "error"), "")
    if not all(answer["ok"] for answer in reply["receivers"]):
        raise typer.Exit(1)


@app.command()
def rename(name: str, new_name: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Give a watch another name. It keeps its alerts and verdicts."""
    call(server, "PATCH", "watches", name=name, json={"name": new_name})


@app.command()
def remove(name: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Stop a watch. Its alerts stay, and what it has learnt goes."""
    call(server, "DELETE", "watches", name=name)


for command in (verdicts.right, verdicts.wrong, verdicts.verdicts, verdicts.undo):
    app.command()(command)
