"""Replies that can be asked for in parts, which a browser needs in order to seek."""

import hashlib
import tempfile
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send


class RangedResponse(Response):
    """Starlette serves ranges from files only, so the content passes through a private one."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {"ETag": f'"{hashlib.sha256(self.body).hexdigest()[:32]}"', "Accept-Ranges": "bytes"}
        if not any(name == b"range" for name, _ in scope["headers"]):
            self.headers.update(headers)
            return await super().__call__(scope, receive, send)
        with tempfile.TemporaryDirectory(prefix="streamseek-") as folder:
            await run_in_threadpool((path := Path(folder, "content")).write_bytes, self.body)
            return await FileResponse(path, headers=headers, media_type=self.media_type)(scope, receive, send)
