"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import logging
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from streamseek.cli import airtime, alerts, backup, doctor, files, live, past, research, serving, streams, watches
from streamseek.common.errors import StreamseekError
from streamseek.common.masking import masked_text
from streamseek.common.text import TIME_FORMAT


class DiscreetGroup(TyperGroup):
    """A usage error quotes the argument at fault, which may be an address with a password."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            typed = {part for argument in sys.argv for part in (argument, argument.partition("=")[2])}
            for text in sorted((text for text in typed if masked_text(text) != text), key=len, reverse=True):
                for form in (text, repr(text)[1:-1]):
                    error.message = error.message.replace(form, masked_text(text))
            raise


app = typer.Typer(
    cls=DiscreetGroup,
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
    live.follow,
    live.topics,
    airtime.airtime,
    past.recordings,
    past.export,
    past.erase,
    files.scan,
    files.classify,
    research.calibrate,
    research.train,
    research.evaluate,
    research.reproduce,
    backup.backup,
    doctor.doctor,
):
    app.command()(command)
app.add_typer(streams.app, name="streams")
app.add_typer(watches.app, name="watch")
app.add_typer(alerts.app, name="alerts")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("streamseek"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    if any(":" in argument for argument in sys.argv):
        from setproctitle import setproctitle

        setproctitle(f"streamseek {sys.argv[1] if sys.argv[1].isalpha() else ''}")  # an address may hold a password
    # Idle BLAS threads spin, and would take the encoders' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt=TIME_FORMAT)
    logging.getLogger("streamseek").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        app()
    except StreamseekError as error:
        sys.exit(f"streamseek: {error}")
