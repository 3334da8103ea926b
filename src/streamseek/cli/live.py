"""Commands that ask a running server what its streams show."""

from typing import Annotated

import typer

from streamseek.cli.client import DEFAULT_SERVER, ServerOption, call
from streamseek.cli.output import JsonOption, print_json, print_table

RESULT_COLUMNS = ("stream", "score", "age_seconds")


def search(
    query: Annotated[str, typer.Argument(help="What to look for, in any words.")],
    limit: Annotated[int, typer.Option(min=1, help="The most results to print.")] = 10,
    server: ServerOption = DEFAULT_SERVER,
    as_json: JsonOption = False,
) -> None:
    """Rank the live streams by what they show now."""
    reply = call(server, "GET", "search", params={"q": query, "limit": limit})
    if as_json:
        print_json(reply)
    else:
        print_table(reply["results"], RESULT_COLUMNS, "No stream is live.")
