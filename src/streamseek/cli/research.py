"""Commands that train and measure."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from streamseek.cli import options
from streamseek.cli.output import JsonOption, print_result

Data = Annotated[Path, typer.Argument(help="A data set: its folder, or its CSV or JSON file.")]
VideoFolder = Annotated[Path | None, typer.Option(help="Where the videos are, if not beside the labels.")]
Streams = Annotated[int | None, typer.Option(help="How many long streams to join the videos into.  [default: 32]")]
Minutes = Annotated[float | None, typer.Option(help="Their length instead. AN-L has 30.")]
Steps = Annotated[int, typer.Option(min=1, help="Training steps.")]


def train(
    folder: Annotated[Path, typer.Argument(help="A folder of videos. No labels are needed.")],
    out: Annotated[Path, typer.Option(help="The weights to write.")] = Path("future.safetensors"),
    form: Annotated[Literal["gate", "paper"], typer.Option(help="`paper` needs many hours of video.")] = "gate",
    gap: Annotated[float, typer.Option(min=0.5, max=600, help="Δt: how many seconds ahead to predict.")] = 2.0,
    steps: Steps = 400,
    device: options.Device = None,
    model: options.Model = None,
    space: options.Space = None,
    words: options.Words = None,
    as_json: JsonOption = False,
) -> None:
    """Learn a memory from unlabelled video, by predicting its future."""
    from streamseek.training.train import train

    _print_figures(
        asdict(train(folder, out, form, gap, steps, space=space, words=words, device=device, model=model)), as_json
    )


def evaluate(
    data: Data,
    videos: VideoFolder = None,
    subset: Annotated[str | None, typer.Option(help="Of the videos.  [default: test, validation or all]")] = None,
    protocol: Annotated[str | None, typer.Option(help="long (default), or videos: each is a stream.")] = None,
    streams: Streams = None,
    stream_minutes: Minutes = None,
    split: Annotated[str | None, typer.Option(help="Of the queries: all (default), validation or test.")] = None,
    looks_per_second: Annotated[float | None, typer.Option(help="Replay the look policy within this budget.")] = None,
    device: options.Device = None,
    model: options.Model = None,
    space: options.Space = None,
    words: options.Words = None,
    memory: options.Memory = None,
    memory_seconds: options.MemorySeconds = None,
    weights: options.Weights = None,
    query_form: options.QueryForm = None,
    one_vs_rest: Annotated[bool, typer.Option("--one-vs-rest", help="Ambiguate against the other labels.")] = False,
    seed: Annotated[int, typer.Option(help="For the order of the joined videos.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Score one method on a labelled data set."""
    given = options.passed_on(locals())
    from streamseek.evaluation.evaluate import evaluate

    _print_figures(evaluate(**given), as_json)


def reproduce(
    data: Data,
    out: Annotated[Path, typer.Option(help="The folder for the report.")],
    videos: VideoFolder = None,
    train: Annotated[Path | None, typer.Option(help="Unlabelled video.  [default: a part of DATA]")] = None,
    also: Annotated[list[Path] | None, typer.Option(help="Another folder for the cross-data-set test.")] = None,
    gap: Annotated[list[float] | None, typer.Option(help="A Δt to try. Repeatable.  [default: 0.5, 2, 5, 10]")] = None,
    steps: Steps = 400,
    streams: Streams = None,
    stream_minutes: Minutes = None,
    describe: Annotated[str | None, typer.Option(help="'label=longer words', for figure 9.")] = None,
    space: Annotated[Literal["concepts", "siglip"], typer.Option()] = "concepts",
    words: options.Words = None,
    as_json: JsonOption = False,
) -> None:
    """Rerun the papers' experiments, and write one HTML report."""
    from streamseek.evaluation.evaluate import Protocol
    from streamseek.evaluation.experiments import reproduce
    from streamseek.evaluation.experiments.study import Plan
    from streamseek.settings import Method, checked

    method = checked(Method, space=space, words=words)
    protocol = checked(Protocol, streams=streams, stream_minutes=stream_minutes)
    plan = Plan(
        data, method, protocol, videos, train, tuple(also or ()), tuple(gap or Plan.gaps_seconds), steps, describe
    )
    _print_figures({"report": str(reproduce(plan, out))}, as_json)


def _print_figures(figures: dict[str, Any], as_json: bool) -> None:
    rows = [{"name": name, "value": value} for name, value in figures.items()]
    print_result(as_json, figures, rows, ("name", "value"), "")
