"""Adding, listing, editing and removing streams."""

from dataclasses import replace

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from streamseek.common.errors import StreamseekError
from streamseek.common.limits import at_most
from streamseek.common.user_files import as_text
from streamseek.config.specs import Address, StreamSpec
from streamseek.engine import Engine
from streamseek.server.routes import TheEngine, changes_to
from streamseek.streams.parsing import specs_from_list
from streamseek.streams.streams import StreamInfo

router = APIRouter(tags=["streams"])
StreamChanges = changes_to(StreamSpec)


class NewStream(StreamSpec):
    url: Address


class StreamList(BaseModel):
    streams: list[StreamInfo]


class Imported(StreamList):
    refused: dict[str, str]


@router.post("/streams", status_code=201)
def add_stream(engine: TheEngine, stream: NewStream) -> StreamInfo:
    """Returns at once and connects in the background."""
    return engine.add_stream(**stream.model_dump(), confined=True)


@router.get("/streams")
def list_streams(request: Request, engine: TheEngine, addresses: bool = True) -> StreamList:
    """Addresses never hold their secrets, and a view token gets none at all."""
    if addresses and request.state.role == "owner":
        return StreamList(streams=engine.streams())
    return StreamList(streams=[replace(stream, url=None, view_url=None) for stream in engine.streams()])


@router.patch("/streams/{name:path}")
def edit_stream(engine: TheEngine, name: str, changes: StreamChanges) -> StreamInfo:  # type: ignore[valid-type]
    """Only the fields sent are changed."""
    return engine.edit_stream(name, confined=True, **changes.model_dump(mode="json", exclude_unset=True))  # type: ignore[attr-defined]


@router.delete("/streams/{name:path}", status_code=204)
def remove_stream(engine: TheEngine, name: str, erase: bool = False) -> None:
    """With `erase`, all that is stored of it goes too."""
    engine.remove_stream(name, erase=erase)


@router.post("/lists", openapi_extra={"requestBody": {"content": {"text/plain": {}}}})
async def add_list(request: Request, engine: TheEngine) -> Imported:
    """Send an M3U list, or one address a line, as the body. Names that are taken get a number."""
    return await run_in_threadpool(_import, engine, await request.body())


def _import(engine: Engine, content: bytes) -> Imported:
    taken = [stream.name for stream in engine.streams()]
    specs, refused = specs_from_list(as_text(content, "The list"), taken, engine.settings.max_streams)
    done = Imported(streams=[], refused=refused)
    at_most(engine.settings.max_streams, [*taken, *specs], "streams")
    for spec in specs:
        try:
            done.streams.append(engine.add_stream(**spec.model_dump(), confined=True))
        except StreamseekError as error:
            done.refused[spec.name] = str(error)
    return done
