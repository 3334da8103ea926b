"""`streamseek watch` and `streamseek alerts`."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call, given, link
from streamseek.cli.groups import OptionGroup, with_option_groups
from streamseek.cli.options import ExampleOptions, RefiningOptions, StreamFilter, TagFilter, ZoneFilter
from streamseek.cli.output import JsonOption, print_json, print_result, print_table, with_local_times
from streamseek.common.text import local_time

app = typer.Typer(help="Standing queries that raise alerts.", no_args_is_help=True)
COLUMNS = (
    "name",
    "kind",
    "query",
    "has_image",
    "exclude",
    "streams",
    "tags",
    "zones",
    "hours",
    "time_zone",
    "sensitivity",
    "open_alerts",
    "webhook",
    "notify",
    "error",
)
ALERT_COLUMNS = ("watch", "stream", "zone", "started_at", "ended_at", "score", "picture")
KIND_HELP = "appears (default), disappears, unusual, offline, black or frozen."


@dataclass(frozen=True)
class RuleOptions(RefiningOptions):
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
    query: Annotated[str | None, typer.Argument(help="What to look for.  [default: the name]")] = None,
    kind: Annotated[str | None, typer.Option(help=KIND_HELP)] = None,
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
    if query is None and kind in (None, "appears", "disappears") and not example.given():
        query = name
    body = given(kind=kind, query=query) | rule.given() | example.uploaded(server)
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
        print(
            f"This would have fired {trial['count']} time{'s' * (trial['count'] != 1)} "
            f"since {local_time(trial['since'])}."
        )
        print_table(with_local_times(trial["alerts"], "start", "end"), ("stream", "start", "end", "score"), "")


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


@app.command()
def remove(name: str, server: ServerOption = DEFAULT_SERVER) -> None:
    """Stop a watch. Its alerts stay."""
    call(server, "DELETE", "watches", name=name)


def alerts(
    watch: Annotated[str | None, typer.Option(help="Only this watch's.")] = None,
    stream: Annotated[str | None, typer.Option(help="Only this stream's.")] = None,
    since: Annotated[str | None, typer.Option(help="Only from then: 30m, 2h, 7d or a date.")] = None,
    until: Annotated[str | None, typer.Option(help="And up to then.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most alerts to print.")] = 20,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Show the newest alerts."""
    reply = call(
        server, "GET", "alerts", params=given(watch=watch, stream=stream, since=since, until=until, limit=limit)
    )
    rows = with_local_times(reply["alerts"], "started_at", "ended_at")
    for row in rows:
        row["picture"] = link(server, f"alerts/{row['id']}/picture") if row["has_picture"] else None
    print_result(as_json, reply, rows, ALERT_COLUMNS, "No alerts.")
