"""Which stream shows this right now?"""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from streamseek.engine.streams import Result
from streamseek.server.routes import TheEngine

router = APIRouter(tags=["search"])


class Ranking(BaseModel):
    results: list[Result]


@router.get("/search")
def search(engine: TheEngine, q: str, limit: Annotated[int, Query(ge=1)] = 100) -> Ranking:
    """The live streams, best first."""
    return Ranking(results=engine.search(q, limit))
