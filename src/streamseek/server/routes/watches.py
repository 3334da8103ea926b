"""Watches, their previews, and their alerts."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from streamseek.alerts.preview import Preview
from streamseek.alerts.table import Alert
from streamseek.alerts.watches import WatchInfo
from streamseek.common.limits import MAX_RESULTS
from streamseek.config.specs import WatchRule, WatchSpec
from streamseek.server.ranges import RangedResponse
from streamseek.server.routes import TheEngine, changes_to

router = APIRouter(tags=["watches"])
WatchChanges = changes_to(WatchSpec)


class WithExample(BaseModel):
    example: str | None = None
    like: str | None = None


class NewWatch(WatchSpec, WithExample):
    pass


class Trial(WatchRule, WithExample):
    since: str | None = None


class WatchList(BaseModel):
    watches: list[WatchInfo]


class AlertPage(BaseModel):
    alerts: list[Alert]
    next: str | None  # the `before` of the next page


@router.post("/watches", status_code=201)
def add_watch(engine: TheEngine, watch: NewWatch) -> WatchInfo:
    return engine.add_watch(**watch.model_dump())


@router.get("/watches")
def list_watches(engine: TheEngine) -> WatchList:
    return WatchList(watches=engine.watches())


@router.patch("/watches/{name:path}")
def edit_watch(engine: TheEngine, name: str, changes: WatchChanges) -> WatchInfo:  # type: ignore[valid-type]
    """Only the fields sent are changed."""
    return engine.edit_watch(name, **changes.model_dump(exclude_unset=True))  # type: ignore[attr-defined]


@router.delete("/watches/{name:path}", status_code=204)
def remove_watch(engine: TheEngine, name: str) -> None:
    engine.remove_watch(name)


@router.post("/previews")
def preview_watch(engine: TheEngine, trial: Trial) -> Preview:
    """How often such a watch would have fired, going by the stored history."""
    return engine.preview_watch(**trial.model_dump())


@router.get("/alerts")
def list_alerts(
    engine: TheEngine,
    limit: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 100,
    before: str | None = None,
    watch: str | None = None,
    stream: str | None = None,
    since: Annotated[str | None, Query(description="Such as 2h (ago), an ISO date, or seconds since 1970.")] = None,
    until: str | None = None,
) -> AlertPage:
    """Newest first."""
    alerts = engine.alerts(limit + 1, before, watch, stream, since, until)
    return AlertPage(alerts=alerts[:limit], next=alerts[limit - 1].id if len(alerts) > limit else None)


@router.head("/alerts/{id}/{kind}", include_in_schema=False)
@router.get("/alerts/{id}/{kind}", response_class=Response)
def alert_media(engine: TheEngine, id: str, kind: Literal["picture", "clip"]) -> Response:
    """A JPEG or an MP4. `Range` is honoured."""
    return RangedResponse(engine.alert_media(id, kind), media_type="image/jpeg" if kind == "picture" else "video/mp4")
