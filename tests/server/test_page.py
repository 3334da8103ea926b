"""The page in Chromium, against a real server and real clips."""

import contextlib
import re
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect
from support import CLIPS, QUERIES, eventually, ffmpeg, first_picture, free_port
from support.server import Server

from streamseek.history.moments import Draft, MomentStore
from streamseek.store.database import Database

expect.set_options(timeout=30_000)
HTML_NAME = "<img src=x onerror=alert(1)>&amp;"


@pytest.fixture
def page(browser):
    """Fails the test on any console error, or any request to another host."""
    opened = browser.new_page()
    complaints = []
    opened.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    opened.on("pageerror", lambda error: complaints.append(str(error)))
    opened.on("request", lambda r: re.match(r"(blob:)?http://127\.0\.0\.1|data:", r.url) or complaints.append(r.url))
    opened.on(
        "dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else complaints.append(dialog.message)
    )
    opened.complaints = complaints
    yield opened
    seen = list(complaints)
    opened.close()
    assert seen == []


def assert_accessible(page):
    for scheme, width in [("dark", 390), ("light", 1280)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        violations = Axe().run(page).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def video_advances(page):
    expect(page.locator("#player video")).to_be_visible()
    frames = "document.querySelector('#player video').getVideoPlaybackQuality().totalVideoFrames"
    before = page.evaluate(frames)
    eventually(lambda: page.evaluate(frames) > before + 10)


def test_search_refine_and_share(server, page, tmp_path):
    server.http.patch("/api/streams/street", json={"tags": ["outside"]})
    page.goto(server.url)
    tiles = page.locator("#tiles .tile")
    page.keyboard.type(QUERIES["car"])
    expect(tiles.first).to_contain_text("car")
    picture = tiles.first.locator("img")
    expect(picture).not_to_have_attribute("src", eventually(lambda: picture.get_attribute("src")))
    page.get_by_role("searchbox").fill("a giant squid")
    expect(page.locator("#verdict")).to_contain_text("Nothing shows this right now")
    expect(page).to_have_url(re.compile("squid"))
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("a giant squid")

    Image.fromarray(first_picture("rabbit")).save(tmp_path / "rabbit.png")
    page.locator("#image").set_input_files(tmp_path / "rabbit.png")
    expect(page.locator("#tiles .match .name")).to_have_text(["rabbit"])
    assert_accessible(page)
    page.get_by_label("Something to exclude").fill("a cartoon")
    page.keyboard.press("Enter")
    expect(page.locator("#tiles .match")).to_have_count(0)
    page.get_by_label("More like this: car").press("Enter")
    expect(page.locator("#tiles .match .name")).to_have_text(["car"])
    page.get_by_label("Only streams tagged outside").click()
    expect(tiles).to_have_count(1)
    assert "tag=outside" in page.url and "exclude=a+cartoon" in page.url


def test_the_page_draws_what_matched_and_says_how_it_read_the_words(space, visit, processes, tmp_path, page):
    server = Server(processes, tmp_path, f"yard={visit}")
    page.goto(f"{server.url}/?q=a+man+or+two+dogs")
    expect(page.locator("#verdict")).to_contain_text("Understood as [a man] or [two dogs]. The model cannot count")
    expect(page.locator("#tiles .outline rect")).to_be_visible()
    page.goto(f"{server.url}/?q=a+man&view=rewind")
    expect(page.locator("#timelines img").first).to_have_attribute("src", re.compile(r"picture\?box=0\.6"))
    page.goto(f"{server.url}/?q=a+giant+squid&view=follow")
    expect(page.locator("#player .empty")).to_be_visible()
    page.locator("#sensitivity").select_option("1")
    expect(page.locator("#now-showing")).to_contain_text("yard")


def test_near_ties_keep_their_places(server, page):
    page.goto(server.url)
    order = """async (rounds) => {
      const { calmOrder } = await import("./ranking.js");
      let shown = [];
      const result = (score, stream) => ({ stream, score, match: score >= 0.5 });
      return rounds.map((scores) => (shown = calmOrder(shown, scores.map(result)))[0].stream);
    }"""
    assert page.evaluate(order, [[0.8, 0.79], [0.78, 0.82], [0.8, 0.79], [0.6, 0.95]]) == [0, 0, 0, 1]


def test_follow_plays_real_video(server, page):
    page.goto(f"{server.url}/?view=follow&q=a+cartoon")
    expect(page.locator("#now-showing")).to_contain_text("rabbit")
    video_advances(page)
    assert_accessible(page)
    page.get_by_role("searchbox").fill("a giant squid")
    expect(page.locator("#player")).to_contain_text("Nothing shows this right now")


def test_follow_switches_by_itself_falls_back_to_pictures_and_outlives_a_restart(space, page, processes, tmp_path):
    ffmpeg("-i", CLIPS["car"], "-c:v", "mjpeg", tmp_path / "old.avi")
    arguments = ["--media-dir", tmp_path, f"first={CLIPS['car']}"]
    server = Server(processes, tmp_path, *arguments)
    page.goto(f"{server.url}/?view=follow&q=a+person")
    video_advances(page)
    server.post("streams", name="second", url="old.avi")
    server.await_live("second")
    assert page.complaints == []
    server.http.delete("/api/streams/first")
    picture = page.locator("#player img")
    expect(picture).to_have_attribute("alt", "second")
    expect(picture).not_to_have_attribute("src", picture.get_attribute("src"))
    expect(page.locator("#switches .cut")).to_have_text(["second", "first"])

    server.process.terminate()
    server.process.wait()
    expect(page.locator("#banner")).to_contain_text("cannot be reached")
    server = Server(processes, tmp_path, *arguments, port=server.port)
    server.http.delete("/api/streams/second")
    expect(page.locator("#banner")).to_be_hidden()
    expect(page.locator("#now-showing")).to_contain_text("first")
    video_advances(page)
    page.complaints[:] = [text for text in page.complaints if "Failed to load resource" not in text]


def test_a_search_becomes_a_watch_and_its_alert_arrives(server, page):
    page.goto(f"{server.url}/?q=a+cartoon")
    page.get_by_role("button", name="Alert me").click()
    expect(page.locator("#watches")).to_contain_text("This would have fired 1 time since")
    page.get_by_label("Sensitivity of a cartoon").fill("0.6")
    eventually(lambda: server.get("watches")["watches"][0]["sensitivity"] == 0.6)
    clip = page.get_by_label("Play a cartoon on rabbit").first
    expect(clip).to_be_visible()
    assert clip.locator("img").evaluate("image => image.naturalWidth") > 0
    assert_accessible(page)
    clip.click()
    eventually(lambda: page.locator("#viewer video").evaluate("v => v.getVideoPlaybackQuality().totalVideoFrames") > 10)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Alert me").click()
    expect(page.locator("#toast")).to_contain_text("does that already")
    page.get_by_label("Remove a cartoon").click()
    expect(page.locator("#watches li")).to_have_count(0)


def test_a_watch_is_made_and_edited_in_its_form(server, page):
    page.goto(f"{server.url}/?view=alerts")
    page.get_by_role("button", name="New watch").click()
    page.get_by_label("What", exact=True).fill("a giant squid")
    page.get_by_role("checkbox", name="rabbit").check()
    page.get_by_label("Webhook").fill(f"http://127.0.0.1:{free_port()}/SECRET")
    page.get_by_label("Only between").fill("10pm-6am")
    page.keyboard.press("Enter")
    expect(page.locator("#watch-editor .error")).to_contain_text("24-hour clock")
    assert_accessible(page)
    page.get_by_label("Only between").fill("22:00-06:00")
    page.keyboard.press("Enter")
    page.get_by_label("Edit a giant squid").click()
    expect(page.get_by_label("Webhook")).to_have_value(re.compile(r"/\*\*\*$"))
    page.get_by_label("Alert me when").select_option("offline")
    page.get_by_label("Only between").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#watches")).to_contain_text("When a stream is offline · rabbit · webhook")
    server.http.delete("/api/watches/a giant squid")
    page.complaints[:] = [text for text in page.complaints if "status of 400" not in text]


def test_rewind(server, page):
    page.goto(f"{server.url}/?view=rewind&q=a+cartoon+rabbit&since=300")
    expect(page.locator("#timelines h2")).to_have_text(["rabbit"])
    expect(page.locator(".track span").first).to_be_visible()
    assert_accessible(page)
    page.locator(".moments button").first.click()
    eventually(lambda: page.locator("#viewer img").evaluate("image => image.naturalWidth") == 320)


def test_add_edit_and_remove_streams_whose_names_hold_html(server, page, tmp_path):
    page.goto(f"{server.url}/?view=streams")
    page.get_by_label("Address", exact=True).fill(f"rtsp://me:SECRET@127.0.0.1:{free_port()}/a")
    page.get_by_label("Name (optional)").fill(HTML_NAME)
    page.keyboard.press("Enter")
    row = page.locator(".stream", has_text=HTML_NAME)
    expect(row).to_contain_text("The connection was refused")
    assert "SECRET" not in page.content()
    (tmp_path / "list.m3u").write_text(f"#EXTINF:-1,Listed\nrtsp://127.0.0.1:{free_port()}/a\n")
    page.locator("#list").set_input_files(tmp_path / "list.m3u")
    page.get_by_label("Remove Listed").click()
    assert_accessible(page)

    page.get_by_label("Tags and zones of rabbit").click()
    page.get_by_label("Tags, with commas between").fill("Meadow, <b>")
    eventually(lambda: page.locator("#canvas img").evaluate("image => image.naturalWidth"))
    box = page.locator("#canvas").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 4)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] + 20)
    page.mouse.up()
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    edited = eventually(lambda: next((s for s in server.get("streams")["streams"] if s["zones"]), None))
    assert (edited["tags"], edited["zones"]) == (
        ["meadow", "<b>"],
        {"zone 1": pytest.approx([0.25, 0.25, 0.5, 1], abs=0.01)},
    )

    page.get_by_role("link", name="Wall").click()
    expect(page.locator("#tiles .name").last).to_have_text(HTML_NAME)
    page.go_back()
    page.get_by_label(f"Remove {HTML_NAME}").click()
    eventually(lambda: page.wait_for_timeout(50) or set(server.states()) == set(CLIPS))


def test_the_page_asks_for_the_token_once_and_greets_a_newcomer(space, page, processes, tmp_path):
    (tmp_path / "locked.toml").write_text("require_token = true")
    server = Server(processes, tmp_path, "--config", tmp_path / "locked.toml")
    page.goto(f"{server.url}/?q=a+dog")
    assert_accessible(page)
    assert "401" in page.complaints.pop()
    page.get_by_label("Token").fill((server.data_dir / "token").read_text().strip())
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Add a stream")).to_be_visible()
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("a dog")
    assert_accessible(page)


def test_the_page_says_how_far_back_things_reach_and_a_clip_can_be_sought_in(space, processes, tmp_path, page):
    with contextlib.closing(Database(tmp_path / "data")) as database:
        hour_ago = time.time() - 3600
        drafts = [Draft("old", "", hour_ago + n, hour_ago + n, bytes(768), bytes(8000)) for n in range(500)]
        MomentStore(database, "another space").save(drafts)
    (tmp_path / "small.toml").write_text("max_gigabytes = 0.003")
    server = Server(processes, tmp_path, "--config", tmp_path / "small.toml", f"door={CLIPS['car']}")
    server.post("watches", name="visit", query="a person")
    page.goto(f"{server.url}/?view=rewind")
    expect(page.locator("#banner")).to_contain_text(re.compile(r"leaves 5\d min of history pictures"))
    expect(page.locator("#rewind-reach")).to_contain_text(re.compile("History goes back to .*, its pictures back to"))
    page.get_by_role("link", name="Alerts").click()
    page.get_by_role("button", name="Play visit on door").click()
    seekable = "(v => v.seekable.length && v.seekable.end(0))(document.querySelector('dialog[open] video'))"
    eventually(lambda: page.evaluate(seekable) > 4)
