"""One module of routes for each thing that users handle."""

from typing import Annotated

from fastapi import Depends, Request

from streamseek.engine import Engine


async def _engine(request: Request) -> Engine:
    return request.app.state.engine


TheEngine = Annotated[Engine, Depends(_engine)]
