"""Adding, listing and removing streams."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from streamseek.engine.streams import StreamInfo
from streamseek.server.routes import TheEngine

router = APIRouter(tags=["streams"])


class NewStream(BaseModel, extra="forbid"):
    name: str
    url: str


class StreamList(BaseModel):
    streams: list[StreamInfo]


@router.post("/streams", status_code=201)
def add_stream(engine: TheEngine, stream: NewStream) -> StreamInfo:
    """Returns at once and connects in the background."""
    return engine.add_stream(stream.name, stream.url)


@router.get("/streams")
def list_streams(engine: TheEngine) -> StreamList:
    return StreamList(streams=engine.streams())


@router.delete("/streams/{name:path}", status_code=204)
def remove_stream(engine: TheEngine, name: str) -> None:
    engine.remove_stream(name)


@router.get("/picture", response_class=Response)
def picture(engine: TheEngine, stream: str, size: Annotated[int, Query(ge=16, le=1920)] = 480) -> Response:
    """The stream's newest frame as a JPEG, at most `size` pixels on its longer side."""
    return Response(engine.picture(stream, size), media_type="image/jpeg", headers={"Cache-Control": "no-store"})
