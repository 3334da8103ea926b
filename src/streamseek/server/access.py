"""Who may ask what. Every request passes here before any route sees it."""

import hmac
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from streamseek.ingest.origins import is_loopback
from streamseek.server.accounts import is_own
from streamseek.server.tokens import Role, Tokens
from streamseek.server.view_links import link_token

COOKIE = "streamseek"
COOKIE_SECONDS = 365 * 86_400
READING = ("GET", "HEAD")
READ_ONLY_POSTS = ("/api/examples", "/api/previews", "/api/page/sign-out")
LINKED = re.compile(r"/|/api/alerts/\w+/(picture|clip)")  # from other pages, such as a message in webmail
SIGN_IN = Path(__file__).with_name("sign_in.html")
MAX_SIGN_IN_BYTES = 2000
DEAD_LINK = "This link does not hold the server's view token. Ask its owner for a new link."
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
        reads = request.method in READING
        if self._tokens.trusts_own_account and not is_loopback(_split(f"//{host}", "hostname")):
            return _refusal(403, "Use 127.0.0.1 or localhost as the host. Behind a proxy, set `require_token`.")
        origin = request.headers.get("origin")
        site = request.headers.get("sec-fetch-site", "none")
        linked_token = link_token(request.scope)
        places = ("document", "iframe") if linked_token and path == "/" else ("document",)
        follows_link = reads and bool(LINKED.fullmatch(path)) and request.headers.get("sec-fetch-dest") in places
        same_origin = site == "same-origin" or (site == "none" and (origin is None or _split(origin, "netloc") == host))
        if not same_origin and not follows_link:
            return _refusal(403, "Another web page may not use this server.")
        if path == "/healthz":
            return None
        if linked_token:
            if not _is_same(linked_token, self._tokens.viewer):
                return PlainTextResponse(DEAD_LINK, 401) if path == "/" else _refusal(401, DEAD_LINK)
            return _admit(request, "viewer", needs_token=True)
        if (path, request.method) == ("/", "POST"):
            return await self._sign_in(request)
        if path == "/" and _is_same(request.query_params.get("pass", ""), self._tokens.local_pass):
            return _signed_in(request, self._tokens.owner, "./")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        role = self._role(bearer or request.cookies.get(_cookie_name(request), ""))
        # A cookie may be left from a time when the server needed one, so only a bearer token narrows the owner.
        if not (bearer and role) and self._is_own_account(request):
            return _admit(request, "owner", needs_token=False)
        if role is None:
            return _sign_in_page("") if path == "/" else _refusal(401, NEEDS_TOKEN)
        return _admit(request, role, needs_token=True)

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


def _admit(request: Request, role: Role, needs_token: bool) -> Response | None:
    request.state.role = role
    request.state.needs_token = needs_token
    if role == "viewer" and request.method not in READING and request.scope["path"] not in READ_ONLY_POSTS:
        return _refusal(403, "This token can only look.")
    return None


def _signed_in(request: Request, token: str, place: str) -> Response:
    reply = RedirectResponse(place, 303)
    set_token_cookie(request, reply, token)
    return reply


def set_token_cookie(request: Request, reply: Response, token: str | None) -> None:
    """None signs the browser out."""
    secure = request.headers.get("origin", "").startswith("https:")
    seconds = COOKIE_SECONDS if token else 0
    reply.set_cookie(_cookie_name(request), token or "", seconds, httponly=True, secure=secure, samesite="lax")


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
