"""The web application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from streamseek.engine import Engine
from streamseek.server import errors
from streamseek.server.routes import search, streams


def create_app(engine: Engine) -> FastAPI:
    app = FastAPI(
        title="streamseek",
        version=version("streamseek"),
        # The stock documentation pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.engine = engine
    errors.install(app)
    for routes in (streams, search):
        app.include_router(routes.router, prefix="/api")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app
