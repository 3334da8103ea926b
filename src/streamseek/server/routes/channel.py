"""Following as a live HLS channel."""

import hashlib
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from streamseek.common.errors import NotFound
from streamseek.server.routes import TheEngine
from streamseek.server.routes.search import Following

router = APIRouter(tags=["media"])


@router.get("/follow.m3u8", response_class=Response)
def playlist(request: Request, engine: TheEngine, asking: Annotated[Following, Query()]) -> Response:
    """Whichever stream is relevant, with sound, or a slate. All who ask the same share one channel."""
    id = hashlib.sha256(asking.model_dump_json().encode()).hexdigest()[:16]
    channels = request.app.state.channels
    channel = channels.get(id, lambda: engine.channel(asking.q, asking.sensitivity, **asking.criteria()))
    text = channel.playlist(lambda number: f"follow/{id}/{number}.ts")
    return Response(text, media_type="application/vnd.apple.mpegurl")


@router.get("/follow/{channel}/{number}.ts", response_class=Response)
def segment(request: Request, channel: str, number: int) -> Response:
    """As the playlist names it."""
    if not (found := request.app.state.channels.current().get(channel)):
        raise NotFound("There is no such channel just now. Ask for its playlist again.")
    return Response(found.segment(number), media_type="video/mp2t")
