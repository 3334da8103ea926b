"""Alerts and watches on the page."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect
from support import CLIPS, QUERIES, eventually, ffmpeg, still
from support.page import PHONE, assert_accessible, field, item, picture_loads, press, video_advances
from support.peers import WebServer, inbox, reply


def test_every_alert_can_be_reached_narrowed_and_cleared(site, page):
    titles = page.locator("#feed .name")
    page.goto(f"{site.url}/?view=alerts&watch=old")
    expect(titles.first).to_contain_text("thing 1099")
    press(page, "Older")
    expect(titles.first).to_contain_text("thing 1075")
    page.goto(f"{site.url}/?view=alerts&watch=old&before=11&stream=gate")
    expect(titles).to_have_text([f"thing {number} on gate" for number in (8, 6, 4, 2, 0)])
    expect(page.get_by_role("link", name="Older")).to_have_count(0)
    assert_accessible(page, "dark", PHONE)

    for key in "jjd":
        page.keyboard.press(key)
    expect(titles).to_have_count(4)
    expect(page.locator("#feed a:focus")).to_contain_text("thing 4")
    page.keyboard.press("Enter")
    viewer = page.get_by_role("dialog")
    expect(viewer.get_by_role("link", name="Next")).to_be_visible()
    page.keyboard.press("j")
    expect(viewer.get_by_role("heading")).to_have_text("thing 2")
    page.keyboard.press("r")
    expect(viewer.get_by_role("button", name="Right")).to_have_attribute("aria-pressed", "true")
    press(page, "Delete…")
    expect(titles).to_have_count(3)
    page.get_by_label("Dismissed").select_option("Shown")
    page.goto(f"{page.url}&before=11")
    press(page, "Delete all…")
    expect(page.locator("#toast")).to_have_text("Deleted 4 alerts.")

    day = datetime.fromtimestamp(site.past - 3 * 86_400, ZoneInfo("Europe/Berlin")).date().isoformat()
    page.goto(f"{site.url}/?view=alerts")
    field(page, "To").fill(day)
    expect(page.get_by_text("No alerts fit")).to_be_visible()


def test_new_alerts_move_no_card_and_are_counted_across_a_reload(site, page):
    page.goto(f"{site.url}/?view=alerts")
    (first := page.locator("#feed .tile").first).hover()
    title = first.locator(".name").inner_text()
    site.post("watches", name="toons", query="a cartoon")
    expect(page.get_by_role("button", name="Show 1 new alert")).to_be_visible()
    assert first.locator(".name").inner_text() == title
    press(page, "Wall")
    page.reload()
    expect(page.locator("nav .count")).to_have_text("1 new")
    page.get_by_role("link", name="Alerts").click()
    expect(first).to_contain_text("a cartoon")
    expect(page.locator("nav .count")).to_have_count(0)


def test_one_key_or_tap_judges_an_alert_and_its_watch_shows_what_it_learnt(site, page):
    site.post("watches", name="comics", query="a cartoon")
    page.goto(f"{site.url}/?view=alerts&watch=comics")
    card = page.locator("#feed .tile").last
    picture_loads(card.locator("img"))
    press(card, "Right")
    expect(card.get_by_role("button", name="Right")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("w")
    expect(card.get_by_role("button", name="Wrong")).to_have_attribute("aria-pressed", "true")
    press(page, "Watches")
    page.get_by_label("Sensitivity of comics").fill("0.4")
    expect(item(page, "comics")).to_contain_text("would have fired")
    assert site.listed("watches")["comics"]["sensitivity"] == 0.4
    press(item(page, "comics"), "Learnt (1)")
    lessons = page.get_by_role("dialog")
    expect(lessons).to_contain_text(re.compile(r"fired 0 times .* Without your verdicts: \d+.*Wrong \(1\)"))
    picture_loads(lessons.get_by_role("img"))
    assert_accessible(page)
    press(lessons, "Forget")
    expect(item(page, "comics")).to_contain_text("Learnt (0)")


def test_a_receiver_is_tested_and_a_dead_one_shows_on_the_wall(site, page):
    received, is_up = [], []
    with WebServer(lambda request: inbox(received)(request) if is_up else reply(request, status=503)) as receiver:
        site.post("watches", name="told", query="a cartoon", webhook=f"{receiver.url}/hook")
        page.goto(site.url)
        expect(page.locator("#banner")).to_contain_text("Alerts of the watch 'told' are not being delivered")
        press(page, "See the watches")
        press(page, "Send a test")
        expect(item(page, "told").get_by_role("listitem")).to_contain_text("503")
        press(page, "Its alerts")
        expect(page.locator("#feed .details").last).to_contain_text("not delivered yet")
        is_up.append(True)
        site.patch("watches/told", notify_end=False)  # an edit has it tried again at once
        expect(page.locator("#feed .details").last).to_contain_text("· delivered")
        expect(page.locator("#banner")).not_to_contain_text("delivered")
    assert received[0]["watch"] == "told"


def test_a_clip_starts_at_its_alert_however_old_its_keyframe_and_can_be_sought_in(site, page):
    """Its only keyframe comes every 25 s, on an earlier visitor."""
    scenes = [
        f"[{clip}]scale=160:90,setsar=1,{still(seconds)}[{at}s]"
        for at, (clip, seconds) in enumerate([(0, 2), (1, 6), (0, 4), (1, 13)])
    ]
    inputs = ["-i", CLIPS["car"], "-i", CLIPS["rabbit"], "-lavfi", ";".join([*scenes, "[0s][1s][2s][3s]concat=4"])]
    ffmpeg(*inputs, "-an", "-g", 999, "-sc_threshold", 0, site.media / "door.mp4")
    site.post("watches", name="visit", query=QUERIES["car"], streams=["door"])
    site.post("streams", name="door", url="door.mp4")

    def late_alert():
        alerts = site.get("alerts", watch="visit")["alerts"]
        return next((alert for alert in alerts if (alert["clip_offset_seconds"] or 0) > 6), None)

    alert = eventually(late_alert, 90, 0.5)
    page.add_init_script("addEventListener('seeking', ({ target }) => (window.start ??= target.currentTime), true)")
    page.goto(f"{site.url}/?view=alerts&open=alert&item={alert['id']}")
    video_advances(video := page.locator("dialog video"))
    assert eventually(lambda: page.evaluate("window.start")) == pytest.approx(alert["clip_offset_seconds"] - 1, abs=0.5)
    video.evaluate("video => (video.pause(), video.currentTime = 3)")
    eventually(lambda: video.evaluate("video => !video.seeking && video.currentTime") == 3)
