"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import logging
import os
import signal
import sys

import typer

from streamseek.cli import files, live, research, serving, streams
from streamseek.errors import StreamseekError

app = typer.Typer(
    help="Search live video streams by what they show right now.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    serving.demo,
    serving.serve,
    live.search,
    files.scan,
    files.classify,
    research.train,
    research.evaluate,
    research.reproduce,
):
    app.command()(command)
app.add_typer(streams.app, name="streams")


def main() -> None:
    # Idle BLAS threads spin, and would take the encoders' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("streamseek").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        app()
    except StreamseekError as error:
        sys.exit(f"streamseek: {error}")
