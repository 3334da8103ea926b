"""Commands that ask about video files. They need no server."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from streamseek.cli.groups import with_option_groups
from streamseek.cli.options import MethodOptions, RefiningOptions, ScanMethodOptions
from streamseek.cli.output import JsonOption, print_result
from streamseek.common.errors import InvalidInput

Videos = Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Files, or folders of them.")]
Thorough = Annotated[bool, typer.Option("--thorough", help="Embed every half second, even where little changes.")]
BARS = " ▁▂▃▄▅▆▇█"
PLOT_WIDTH = 72


@with_option_groups
def scan(
    videos: Videos,
    *,
    query: Annotated[list[str], typer.Option(metavar="<str>", help="What to look for.")],
    refining: RefiningOptions,
    plot: Annotated[bool, typer.Option("--plot", help="Draw each video's score over time.")] = False,
    thorough: Thorough = False,
    method: ScanMethodOptions,
    as_json: JsonOption = False,
) -> None:
    """Find when in these files something happens."""
    if len(query) > 1:
        raise InvalidInput("Give one --query. Another scan of the same files is quick, since they are cached.")
    from streamseek.files.search import scores_over_time, segments_of
    from streamseek.search.queries.query import Query

    curves = scores_over_time(videos, Query(query[0], **refining.given()), thorough, **method.given())
    found = [asdict(segment) for segment in segments_of(curves)]
    print_result(as_json, found, found, ("video", "start", "end", "score", "match", "box"), "")
    for video, (scores, _) in curves.items() if plot else ():
        typer.echo(f"\n{video}\n0 s |{_sparkline(scores.tolist())}| {len(scores) / 2:g} s", err=as_json)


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


def _sparkline(scores: list[float]) -> str:
    stride = -(-len(scores) // PLOT_WIDTH)
    peaks = (max(scores[start : start + stride]) for start in range(0, len(scores), stride))
    return "".join(BARS[round(min(max(peak, 0), 1) * (len(BARS) - 1))] for peak in peaks)
