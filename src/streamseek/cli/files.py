"""Commands that ask about video files. They need no server."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from streamseek.cli import options
from streamseek.cli.output import JsonOption, print_result
from streamseek.errors import InvalidInput

Videos = Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Files, or folders of them.")]
BARS, PLOT_WIDTH = " ▁▂▃▄▅▆▇█", 72


def scan(
    videos: Videos,
    query: Annotated[list[str], typer.Option(help="What to look for.")],
    description: options.Description = None,
    exclude: options.Exclude = None,
    plot: Annotated[bool, typer.Option("--plot", help="Draw each video's score over time.")] = False,
    thorough: options.Thorough = False,
    device: options.Device = None,
    model: options.Model = None,
    space: options.Space = None,
    words: options.Words = None,
    memory: options.Memory = None,
    memory_seconds: options.MemorySeconds = None,
    weights: options.Weights = None,
    query_form: options.LongQueryForm = None,
    as_json: JsonOption = False,
) -> None:
    """Find when in these files something happens."""
    method = options.passed_on(locals(), "videos", "query", "description", "exclude", "plot", "thorough")
    if len(query) > 1:
        raise InvalidInput("Give one --query. Another scan of the same files is quick, since they are cached.")
    from streamseek.queries.query import Query
    from streamseek.recordings.search import scores_over_time, segments_of

    curves = scores_over_time(videos, Query(query[0], description, tuple(exclude or ())), thorough, **method)
    found = [asdict(segment) for segment in segments_of(curves)]
    print_result(as_json, found, found, ("video", "start", "end", "score", "match"), "")
    for video, scores in curves.items() if plot else ():
        typer.echo(f"\n{video}\n0 s |{_sparkline(scores.tolist())}| {len(scores) / 2:g} s", err=as_json)


def classify(
    videos: Videos,
    label: Annotated[list[str] | None, typer.Option(help="One possible label. Repeatable.")] = None,
    labels: Annotated[Path | None, typer.Option(help="A file with one label a line.")] = None,
    thorough: options.Thorough = False,
    device: options.Device = None,
    model: options.Model = None,
    space: options.Space = None,
    words: options.Words = None,
    memory: options.Memory = None,
    memory_seconds: options.MemorySeconds = None,
    weights: options.Weights = None,
    query_form: options.QueryForm = None,
    as_json: JsonOption = False,
) -> None:
    """Give each file the label that fits it best."""
    method = options.passed_on(locals(), "videos", "label", "labels", "thorough")
    from streamseek.recordings import search
    from streamseek.user_files import read_list

    choices = [*(label or ()), *(read_list(labels) if labels else ())]
    found = [asdict(result) for result in search.classify(videos, choices, thorough, **method)]
    print_result(as_json, found, found, ("video", "label", "score"), "")


def _sparkline(scores: list[float]) -> str:
    stride = -(-len(scores) // PLOT_WIDTH)
    peaks = (max(scores[start : start + stride]) for start in range(0, len(scores), stride))
    return "".join(BARS[round(min(max(peak, 0), 1) * (len(BARS) - 1))] for peak in peaks)
