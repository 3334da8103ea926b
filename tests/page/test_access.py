"""A server that needs a token, behind a TLS proxy: a newcomer's first steps, signing in and out, and other screens."""

import html
import os
import re

import httpx
import pytest
import trustme
from playwright.sync_api import expect
from support import eventually
from support.page import PHONE, assert_accessible, field, item, press, video_advances
from support.peers import Processes, WebServer, inbox, reply, tls_for, tls_proxy
from support.server import Server

AUTHORITY = trustme.CA()


def embedding(request):
    """A page that frames the address in its own path."""
    reply(
        request,
        f'<iframe src="{html.escape(request.path[1:])}" width=640 height=400>'.encode(),
        Content_Type="text/html",
    )


@pytest.fixture(scope="module")
def locked(space, calm_clips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    AUTHORITY.cert_pem.write_to_path(folder / "authority.pem")
    with Processes() as running, WebServer(embedding) as dashboard:
        # As "localhost" it is another site than the server, so a frame in it gets no cookie.
        origin = dashboard.url.replace("127.0.0.1", "localhost")
        settings = {"REQUIRE_TOKEN": "true", "EMBED_ORIGINS": origin, "MEDIA_DIR": str(calm_clips["car"].parent)}
        environment = {f"STREAMSEEK_{name}": value for name, value in settings.items()}
        server = Server(
            running, folder, env=os.environ | environment | {"SSL_CERT_FILE": str(folder / "authority.pem")}
        )
        server.dashboard = origin
        server.proxy = tls_proxy(running, folder, AUTHORITY, server.url)
        yield server


def token_of(server, name="token"):
    return (server.data_dir / name).read_text().strip()


def sign_in(page, address, token):
    page.goto(address)
    field(page, "Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("navigation")).to_be_visible()


def test_a_newcomer_signs_in_adds_a_stream_and_is_told_over_https(locked, page, tabs):
    sign_in(page, locked.proxy, token_of(locked))
    assert [(cookie["secure"], cookie["httpOnly"]) for cookie in tabs.cookies()] == [(True, True)]
    expect(page.locator("#welcome form")).to_be_visible()
    assert_accessible(page, "dark", PHONE)
    field(page, "Address").fill("rabbit.mp4")
    page.keyboard.press("Enter")
    suggestion = page.locator("#suggestions a").first
    query = suggestion.inner_text()
    suggestion.click()
    expect(page.locator("#verdict")).to_contain_text(f"1 stream shows “{query}”")
    press(page, "Follow")
    video_advances(page.locator("#player video"))

    received, unheard = [], []
    with (
        WebServer(inbox(received), tls=tls_for(AUTHORITY)) as trusted,
        WebServer(inbox(unheard), tls=tls_for(trustme.CA())) as impostor,
    ):
        press(page, "Watches")
        press(page, "New watch…")
        field(page, "What").fill("a cartoon")
        field(page, "Webhook").fill(f"{impostor.url}/hook")
        press(page, "Save")
        expect(item(page, "a cartoon")).to_contain_text("any certificate")
        press(item(page, "a cartoon"), "Edit")
        field(page, "Webhook").fill(f"{trusted.url}/hook")
        press(page, "Save")
        eventually(lambda: received)
    assert (received[0]["stream"], received[0]["event"], unheard) == ("rabbit", "start", [])


def test_tokens_are_changed_replaced_and_signed_out(locked, page):
    old = token_of(locked)
    sign_in(page, f"{locked.proxy}/?view=streams", token_of(locked, "view-token"))
    press(page, "View only")
    expect(page.get_by_role("dialog")).to_contain_text("cannot change anything")
    expect(page.locator("#new-stream")).to_have_count(0)
    field(page, "Another token").fill(old)
    page.keyboard.press("Enter")
    expect(page.locator("#new-stream")).to_be_visible()
    press(page, "Access")
    with_old = {"Authorization": f"Bearer {old}"}
    held = []
    page.route("**/api/page/tokens/owner", lambda route: held.append(route))
    # The reply is slow, so the page's other requests are refused first.
    with page.expect_response(lambda response: response.status == 401):
        with page.expect_request("**/api/page/tokens/owner"):
            press(page, "Replace the full token…")
        renewed = httpx.post(f"{locked.url}/api/page/tokens/owner", headers=with_old, trust_env=False)
    held[0].fulfill(json=renewed.json(), headers={"Set-Cookie": renewed.headers["Set-Cookie"]})
    expect(page.get_by_role("textbox", name="The new full token")).to_have_value(token_of(locked))
    assert locked.http.get("/api/status", headers=with_old).status_code == 401
    page.reload()
    press(page, "Sign out")
    expect(field(page, "Token")).to_be_visible()
    assert_accessible(page)


def test_a_link_shows_the_player_elsewhere_and_only_named_origins_embed_it(locked, calm_clips, tabs):
    owner = {"Authorization": f"Bearer {token_of(locked)}"}
    locked.http.post("/api/streams", json={"name": "car", "url": "car.mp4"}, headers=owner).raise_for_status()
    page = tabs.new_page()
    sign_in(page, f"{locked.url}/?view=follow&q=a+man", token_of(locked))
    press(page, "Put on another screen…")
    link = page.get_by_role("textbox", name="Link").input_value()
    assert token_of(locked) not in link
    page.close()  # without its cookie it would reload, and that cancels a navigation
    tabs.clear_cookies()
    page = tabs.new_page()
    page.goto(f"{locked.dashboard}/{link}")
    video_advances(page.frame_locator("iframe").locator("#player video"))
    assert page.frame_locator("iframe").locator("header").count() == 0

    page.goto(f"{locked.dashboard.replace('localhost', '127.0.0.1')}/{link}")
    assert page.frames[1].url != link
    policy = locked.http.get("/", headers=owner).headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy
    home = link.partition("?")[0]
    assert httpx.delete(f"{home}api/streams/car", headers=owner, trust_env=False).status_code == 403
    assert httpx.get(f"{home}api/page/account", trust_env=False).json()["view_token"] is None
    assert locked.http.get(f"/view/{token_of(locked)}/api/status").status_code == 401

    page.goto(link)
    expect(page.locator("#now-showing")).to_contain_text("car")
    locked.http.post("/api/page/tokens/viewer", headers=owner).raise_for_status()
    expect(page.locator("body")).to_have_text(re.compile("Ask its owner for a new link"))
