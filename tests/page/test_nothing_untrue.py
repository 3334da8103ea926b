"""The page never shows something old as live, nor an answer under another question."""

import re

from playwright.sync_api import expect
from support import CLIPS, QUERIES, eventually, free_port
from support.page import field, item, picture_loads, press, video_advances
from support.peers import MediaServer


def assert_nothing_shows_as_live(wall, follow, streams, reason):
    expect(wall.locator("#banner")).to_contain_text(reason)
    expect(wall.locator("#verdict")).to_have_text(reason)
    expect(wall.locator("#tiles .screen.covered")).to_have_count(3)
    expect(wall.locator(".match, .score")).to_have_count(0)
    expect(follow.locator("#player")).to_contain_text(reason)
    expect(follow.locator("#player :is(video, img):visible")).to_have_count(0)
    expect(follow.locator("#now-showing")).not_to_contain_text("following")
    expect(streams.locator(".stream .state")).to_have_text(["unknown"] * 3)


def test_a_server_that_hangs_or_stops(site, tabs):
    wall, follow, streams = (tabs.new_page() for _ in range(3))
    wall.goto(f"{site.url}/?q=a+cartoon")
    follow.goto(f"{site.url}/?q=a+cartoon&view=follow")
    streams.goto(f"{site.url}/?view=streams")
    for trouble, reason in [
        (site.hanging, "The server does not answer."),
        (site.stopped, "The server cannot be reached."),
    ]:
        video_advances(follow.locator("#player video"))
        expect(wall.locator(".match .name")).to_have_text(["rabbit"])
        with trouble():
            assert_nothing_shows_as_live(wall, follow, streams, reason)
        expect(wall.locator("#banner")).not_to_contain_text(reason)
    video_advances(follow.locator("#player video"))
    expect(streams.locator(".stream .state.live")).to_have_count(3)


def test_an_rtsp_camera_is_added_on_the_page_and_drops_while_it_plays(site, page, processes, tmp_path):
    cameras = MediaServer(processes, tmp_path, password="SECRET")
    camera = cameras.publish(site.media / "car.mp4", "door")
    page.goto(f"{site.url}/?view=streams")
    field(page, "Address").fill(cameras.rtsp("door", "view.er:SECRET@"))
    field(page, "Name (optional)").fill("door")
    page.keyboard.press("Enter")
    expect(item(page, "door").locator(".state.live")).to_be_visible()
    assert "SECRET" not in page.content()
    press(page, "Play door")
    video_advances(page.locator("#player video"))

    camera.kill()
    expect(page.locator("#player .covered")).to_contain_text("Reconnecting")
    expect(page.locator("#now-showing")).to_contain_text("door not live")
    expect(page.locator("#player :is(video, img):visible")).to_have_count(0)
    cameras.publish(site.media / "car.mp4", "door")
    video_advances(page.locator("#player video"))
    site.http.delete("/api/streams/door")
    expect(page.locator("#player .covered")).to_contain_text("no stream of this name")


def test_no_picture_of_one_stream_shows_under_the_name_of_another(site, page):
    site.post("streams", name="dead", url=f"rtsp://127.0.0.1:{free_port()}/a")
    page.goto(f"{site.url}/?view=follow&pin=car")
    video_advances(page.locator("#player video"))
    page.locator("[data-stream=dead] a").click()
    assert page.locator("#player :is(video, img):visible").count() == 0
    expect(page.locator("#player")).to_contain_text("The connection was refused")

    press(page, "Streams")
    press(item(page, "car"), "Edit")
    picture_loads(page.locator("#canvas img"))
    press(page, "Cancel")
    press(item(page, "dead"), "Edit")
    expect(page.get_by_role("dialog")).to_contain_text("There is no picture to draw on")
    assert page.locator("#canvas").count() == 0


def test_an_answer_shows_only_under_its_own_words(site, page):
    page.goto(f"{site.url}/?q=a+cartoon")
    expect(page.locator("#verdict")).to_contain_text("1 stream shows “a cartoon”")
    page.route(re.compile("api/search.*giraffe"), lambda route: None)  # which leaves it unanswered
    page.get_by_role("searchbox").fill("a giraffe")
    assert page.locator("#verdict").inner_text() == "Looking for “a giraffe”…"
    assert page.locator(".match, .score").count() == 0
    assert "q=a+giraffe" in page.get_by_role("link", name="Follow", exact=True).get_attribute("href")
    press(page, "Alert me")
    expect(item(page, "a giraffe")).to_be_visible()


def test_the_true_reason_is_given_for_finding_nothing(site, page):
    site.post("streams", name="dead", url=f"rtsp://127.0.0.1:{free_port()}/a", tags=["cellar"])
    reasons = {
        "q=a+giant+squid": "Nothing shows this right now",
        "q=a+dog&tag=Cellar": "No stream with those tags is live",
        "q=a+dog&tag=attic": "No stream has those tags",
        "q=a+dog&example=gone": "That example picture is no longer held",
    }
    for question, reason in reasons.items():
        page.goto(f"{site.url}/?{question}")
        expect(page.locator("#verdict")).to_contain_text(reason)
        press(page, "Follow")
        expect(page.locator("#player")).to_contain_text(reason)


def test_a_late_preview_neither_wins_nor_hides_a_refusal(site, page):
    held = []
    page.route(
        "**/api/previews*",
        lambda route: held.append(route) if "squid" in route.request.post_data else route.continue_(),
    )
    page.goto(f"{site.url}/?view=watches&open=watch")
    page.get_by_role("checkbox", name="rabbit").check()
    field(page, "What").fill("a giant squid")
    eventually(lambda: page.wait_for_timeout(50) or held)
    field(page, "What").fill("a cartoon")
    field(page, "Webhook").fill("ftp://127.0.0.1/hook")
    press(page, "Save")
    expect(page.locator("#preview")).to_contain_text(re.compile("fired [1-9]"))
    held[0].fulfill(json={"count": 0, "count_without_verdicts": 0, "since": 1e9, "alerts": []})
    refusal = page.get_by_role("dialog").get_by_role("alert")
    expect(refusal).to_have_text("A webhook must start with http:// or https://.")
    expect(refusal).to_be_in_viewport()
    expect(page.locator("#preview")).to_contain_text(re.compile("fired [1-9]"))


def test_a_watch_says_what_it_does(site, page):
    page.goto(f"{site.url}/?q=a+dog")
    press(page, "Alert me")
    press(item(page, "a dog"), "Edit")
    field(page, "What").fill("a van")
    field(page, "Only from").fill("09:00")
    field(page, "Until").fill("05:00")
    expect(page.locator("#hours-in-words")).to_contain_text(
        "from 09:00 until 05:00 the next day, in Europe/Berlin time"
    )
    press(page, "Save")
    expect(item(page, "a van")).to_contain_text("When “a van” appears · 09:00-05:00 (Europe/Berlin)")

    for outcome in ["Added the watch “a van (2)”", "The watch “a van (2)” does that already"]:
        page.get_by_role("searchbox", name="What to look for").fill("a van")
        press(page, "Alert me")
        expect(page.locator("#toast")).to_contain_text(outcome)


def test_near_ties_keep_their_places(site, page):
    page.goto(f"{site.url}/?q={QUERIES['car']}")
    expect(page.locator("#tiles .name")).to_have_count(len(CLIPS))
    order = """async (rounds) => {
      const { calmOrder } = await import("./core/ranking.js");
      let shown = [];
      const result = (score, stream) => ({ stream, score, match: score >= 0.5 });
      return rounds.map((scores) => (shown = calmOrder(shown, scores.map(result)))[0].stream);
    }"""
    assert page.evaluate(order, [[0.8, 0.79], [0.78, 0.82], [0.8, 0.79], [0.6, 0.95]]) == [0, 0, 0, 1]
