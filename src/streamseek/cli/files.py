"""Commands that ask about video files. They need no server."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from streamseek.cli.groups import with_option_groups
from streamseek.cli.options import MethodOptions, RefiningOptions, ScanMethodOptions, TextFromOption
from streamseek.cli.output import JsonOption, print_result, sparkline
from streamseek.common.errors import InvalidInput

Videos = Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Files, or folders of them.")]
Thorough = Annotated[bool, typer.Option("--thorough", help="Embed every half second, even where little changes.")]


@with_option_groups
def scan(
    videos: Videos,
    *,
    query: Annotated[list[str] | None, typer.Option(metavar="<str>", help="What to look for.")] = None,
    refining: RefiningOptions,
    text_from: TextFromOption = None,
    plot: Annotated[bool, typer.Option("--plot", help="Draw each video's score over time.")] = False,
    thorough: Thorough = False,
    method: ScanMethodOptions,
    as_json: JsonOption = False,
) -> None:
    """Find when in these files something happens."""
    if not (query or refining.says):
        raise typer.BadParameter("Give --query, --says or both.")
    if query and len(query) > 1:
        raise InvalidInput("Give one --query. Another scan of the same files is quick, since they are cached.")
    from streamseek.files.search import scores_over_time, segments_of
    from streamseek.search.queries.query import picture_query

    text = query[0] if query else None
    shown = picture_query(bool(refining.says), text, refining.description, tuple(refining.exclude or ()))
    curves = scores_over_time(videos, shown, thorough, refining.says, text_from, **method.given())
    found = [asdict(segment) for segment in segments_of(curves)]
    columns = ("video", "start", "end", "score", "match", "box", "text_from", "text")
    print_result(as_json, found, found, columns, "Nothing says that.")
    for video, (scores, *_) in curves.items() if plot else ():
        typer.echo(f"\n{video}\n0 s |{sparkline(scores.tolist())}| {len(scores) / 2:g} s", err=as_json)


@with_option_groups
def classify(
    videos: Videos,
    *,
    label: Annotated[list[str] | None, typer.Option(help="One possible label. Repeatable.")] = None,
    labels: Annotated[Path | None, typer.Option(help="A file with one label a line.")] = None,
    thorough: Thorough = False,
    method: MethodOptions,
    as_json: JsonOption = False,
) -> None:
    """Give each file the label that fits it best."""
    from streamseek.common.user_files import read_list
    from streamseek.files import search

    choices = [*(label or ()), *(read_list(labels) if labels else ())]
    found = [asdict(result) for result in search.classify(videos, choices, thorough, **method.given())]
    print_result(as_json, found, found, ("video", "label", "score", "box"), "")
