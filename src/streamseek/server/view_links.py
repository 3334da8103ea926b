"""The page and the API once more under /view/TOKEN/, for other screens.

The page uses only relative addresses, so each of its requests carries the token. That needs no cookie, which a
browser would withhold from a frame on another site.
"""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

VIEW_LINK = re.compile(r"/view/([^/]+)(/.*)", re.DOTALL)


class ViewLinks:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if link := VIEW_LINK.fullmatch(scope["path"]):
            # A token may hold a slash, which the page writes as an exclamation mark.
            scope = {**scope, "path": link[2], "link_token": link[1].replace("!", "/")}
        await self._app(scope, receive, send)


def link_token(scope: Scope) -> str | None:
    return scope.get("link_token")
