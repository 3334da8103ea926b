"""One module of routes for each thing that users handle."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field

from streamseek.engine import Engine


async def _engine(request: Request) -> Engine:
    return request.app.state.engine


TheEngine = Annotated[Engine, Depends(_engine)]


class Span(BaseModel):
    since: str | None = Field(None, description="Such as 2h (ago), an ISO date, or seconds since 1970.")
    until: str | None = None


async def refuse_unknown_parameters(request: Request) -> None:
    """An ignored filter would pass for an answer. `_` is free, for defeating a cache."""
    declared = request.scope["route"].dependant.query_params
    models = [each.field_info.annotation for each in declared if hasattr(each.field_info.annotation, "model_fields")]
    fields = (field.alias or name for model in models for name, field in model.model_fields.items())
    known = {"_", *(each.alias for each in declared), *fields}
    if unknown := request.query_params.keys() - known:
        raise RequestValidationError([{"type": "extra_forbidden", "loc": ("query", min(unknown))}])
