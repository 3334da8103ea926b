"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

Space = Annotated[str | None, typer.Option("--space", help="siglip (default), concepts or concept-scores.")]
Model = Annotated[str | None, typer.Option("--model", help="Another CLIP or SigLIP model: a hub name or a folder.")]
Device = Annotated[str | None, typer.Option("--device", help="cpu (default), cuda or mps.")]
Thorough = Annotated[bool, typer.Option("--thorough", help="Embed every half second, even where little changes.")]
Words = Annotated[Path | None, typer.Option("--words", help="A word2vec file, for the concept spaces.")]
Memory = Annotated[
    str | None,
    typer.Option(
        "--memory",
        help="scene (default; for files, frame), frame, mean, max, window-mean, window-max, welling or future.",
    ),
]
MemorySeconds = Annotated[float | None, typer.Option("--memory-seconds", help="The memory's horizon or window.")]
Weights = Annotated[Path | None, typer.Option("--weights", help="From `streamseek train`, for --memory future.")]
QUERY_FORM_HELP = "plain (default) or ambiguation."
QueryForm = Annotated[str | None, typer.Option("--query", "--query-form", help=QUERY_FORM_HELP)]
LongQueryForm = Annotated[str | None, typer.Option("--query-form", help=QUERY_FORM_HELP)]
Description = Annotated[str | None, typer.Option("--description", help="The same thing in more words.")]
Exclude = Annotated[list[str] | None, typer.Option("--exclude", help="Something that must not show. Repeatable.")]
Tag = Annotated[list[str] | None, typer.Option("--tag", help="Only streams with this tag. Repeatable.")]
Stream = Annotated[list[str] | None, typer.Option("--stream", help="Only this stream. Repeatable.")]
Zone = Annotated[list[str] | None, typer.Option("--zone", help="Only zones with this name. Repeatable.")]
Image = Annotated[Path | None, typer.Option("--image", help="An example picture.")]
Like = Annotated[str | None, typer.Option("--like", help="A stream whose present scene is the example.")]


def passed_on(arguments: dict[str, Any], *own: str) -> dict[str, Any]:
    """A command's `locals()`, without those that it uses itself. Call it before any other name is bound."""
    return {name: value for name, value in arguments.items() if name not in (*own, "as_json")}
