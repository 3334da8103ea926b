"""Who may ask what. Every request passes here before any route sees it."""

import hmac
import re
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qs, urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from streamseek.ingest.origins import is_loopback
from streamseek.server.accounts import is_own
from streamseek.server.tokens import Tokens

Role = Literal["owner", "viewer"]
COOKIE = "streamseek"
COOKIE_SECONDS = 365 * 86_400
READ_ONLY_POSTS = ("/api/examples", "/api/previews")
LINKED = re.compile(r"/|/api/alerts/\w+/(picture|clip)")  # from other pages, such as a message in webmail
SIGN_IN = Path(__file__).with_name("sign_in.html")
MAX_SIGN_IN_BYTES = 2000
NEEDS_TOKEN = "This server needs a token. Send the file `token` in its data folder as Authorization: Bearer TOKEN."


class Access:
    """A trusted account's browser also runs other web pages, so a request from one of those is always refused."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app = app
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = await self._answer(Request(scope, receive)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send)

    async def _answer(self, request: Request) -> Response | None:
        """A reply in place of the route's, or None to let the request through."""
        path = request.scope["path"]
        host = request.headers.get("host", "")
        reads = request.method in ("GET", "HEAD")
        if self._tokens.trusts_own_account and not is_loopback(_split(f"//{host}", "hostname")):
            return _refusal(403, "Use 127.0.0.1 or localhost as the host. Behind a proxy, set `require_token`.")
        origin = request.headers.get("origin")
        site = request.headers.get("sec-fetch-site", "none")
        follows_link = reads and bool(LINKED.fullmatch(path)) and request.headers.get("sec-fetch-dest") == "document"
        same_origin = site == "same-origin" or (site == "none" and (origin is None or _split(origin, "netloc") == host))
        if not same_origin and not follows_link:
            return _refusal(403, "Another web page may not use this server.")
        if path == "/healthz":
            return None
        if (path, request.method) == ("/", "POST"):
            return await self._sign_in(request)
        if path == "/" and _is_same(request.query_params.get("pass", ""), self._tokens.local_pass):
            return _signed_in(request, self._tokens.owner, "./")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        role = self._role(bearer or request.cookies.get(_cookie_name(request), ""))
        # A cookie may be left from a time when the server needed one, so only a bearer token narrows the owner.
        if not (bearer and role) and self._is_own_account(request):
            role = "owner"
        request.state.role = role
        if role is None:
            return _sign_in_page("") if path == "/" else _refusal(401, NEEDS_TOKEN)
        if role == "viewer" and not reads and path not in READ_ONLY_POSTS:
            return _refusal(403, "This token can only look.")
        return None

    def _role(self, token: str) -> Role | None:
        if _is_same(token, self._tokens.owner) or _is_same(token, self._tokens.local_pass):
            return "owner"
        return "viewer" if _is_same(token, self._tokens.viewer) else None

    def _is_own_account(self, request: Request) -> bool:
        client = request.scope["client"]
        server = request.scope["server"]
        return self._tokens.trusts_own_account and bool(client) and is_own(client, server)

    async def _sign_in(self, request: Request) -> Response:
        form = b""
        async for chunk in request.stream():
            if len(form := form + chunk) > MAX_SIGN_IN_BYTES:
                return _refusal(413, "That is too long for a token.")
        token = parse_qs(form.decode("latin-1")).get("token", [""])[0].strip()
        if not self._role(token):
            return _sign_in_page("That is not this server's token.")
        return _signed_in(request, token, f"./?{request.url.query}".removesuffix("?"))


def _is_same(given: str, secret: str | None) -> bool:
    return secret is not None and hmac.compare_digest(given.encode(), secret.encode())


def _signed_in(request: Request, token: str, place: str) -> Response:
    reply = RedirectResponse(place, 303)
    secure = request.headers.get("origin", "").startswith("https:")
    reply.set_cookie(_cookie_name(request), token, COOKIE_SECONDS, httponly=True, secure=secure, samesite="lax")
    return reply


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and one machine may run several servers."""
    return f"{COOKIE}-{request.scope['server'][1]}"


def _split(url: str, part: str) -> str | None:
    try:
        return getattr(urlsplit(url), part)
    except ValueError:
        return None


def _sign_in_page(complaint: str) -> Response:
    return HTMLResponse(SIGN_IN.read_text(encoding="utf-8").replace("<!-- complaint -->", complaint), 401)


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
