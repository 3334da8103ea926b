"""One module of routes for each thing that users handle."""

from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, create_model

from streamseek.engine import Engine


async def _engine(request: Request) -> Engine:
    return request.app.state.engine


TheEngine = Annotated[Engine, Depends(_engine)]


def changes_to(model: type[BaseModel]) -> type[BaseModel]:
    """The same fields, all optional, for a PATCH. The engine checks the result as a whole."""
    fields: dict[str, Any] = {name: (field.annotation | None, None) for name, field in model.model_fields.items()}  # type: ignore[operator]
    return create_model(model.__name__.replace("Spec", "Changes"), __config__={"extra": "forbid"}, **fields)
