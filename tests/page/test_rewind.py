"""Rewind, on a stored past: the stream "yard" has two visits, 20 and 26.5 s after its start."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect
from support import eventually
from support.page import PHONE, assert_accessible, drag, field, picture_loads, press
from support.recordings import seconds_shown

SECOND_SHOWN = """video => {
  const context = new OffscreenCanvas(20, 20).getContext("2d");
  context.drawImage(video, 0, 0);
  return video.readyState > 1 && (context.getImageData(9, 9, 1, 1).data[1] * 219) / 255 / 2 - video.currentTime;
}"""


@pytest.fixture
def timeline(site, page):
    """Of the minute from the start of that past."""
    page.goto(f"{site.url}/?view=rewind&q=a+person&since=60&until={site.past + 60}")
    expect(page.locator("#verdict")).to_have_text("2 moments showed “a person”.")
    return page.get_by_role("slider", name="Timeline of yard")


def test_the_score_is_drawn_over_time_and_a_click_plays_that_moment(timeline, page):
    expect(timeline).to_be_visible()
    high = timeline.locator(".high").evaluate("path => [path.getBBox().x, path.getBBox().x + path.getBBox().width]")
    assert [step * 60 / 200 for step in high] == pytest.approx([20, 30], abs=0.35)
    expect(timeline.locator(".of-match")).to_have_count(2)
    assert_accessible(page, "dark", PHONE)
    drag(page, timeline, (10 / 60, 0.5), (10 / 60, 0.5))
    video = page.locator("dialog video")
    assert eventually(lambda: video.evaluate(SECOND_SHOWN)) == pytest.approx(9, abs=1.5)
    page.go_back()
    drag(page, timeline, (50 / 60, 0.5), (50 / 60, 0.5))
    expect(page.get_by_role("dialog")).to_contain_text("There is no recording and no picture of this time")


def test_a_stretch_is_picked_by_dragging_or_by_keys_and_exported(site, timeline, page, tmp_path):
    drag(page, timeline, (15 / 60, 0.5), (25 / 60, 0.5))
    page.reload()
    with page.expect_download() as download:
        press(page, "Export MP4")
    download.value.save_as(tmp_path / "out.mp4")
    seconds = [second for at, second in seconds_shown(tmp_path / "out.mp4") if at >= 0]
    assert (seconds[0], seconds[-1]) == pytest.approx((15, 24), abs=1)

    for key in ["Home", "PageUp", "Shift+PageUp", "Shift+PageUp"]:
        timeline.press(key)
    assert f"stretch={site.past + 3}-{site.past + 9}" in page.url
    expect(timeline).to_have_attribute("aria-valuetext", re.compile(r"\d% · recorded"))


def test_a_date_is_picked_and_near_misses_show_as_unsure(site, page):
    page.goto(f"{site.url}/?view=rewind&q=a+giant+squid&since=300")
    field(page, "Until").fill(f"{datetime.fromtimestamp(site.past + 120, ZoneInfo('Europe/Berlin')):%Y-%m-%dT%H:%M}")
    expect(page.locator("#verdict")).to_contain_text("No sure match in that time")
    nearest = page.get_by_role("region", name="yard").locator(".tile").first
    expect(nearest).to_contain_text("Unsure")
    assert picture_loads(nearest.locator("img")) == 320
    expect(page.locator("#reach")).to_contain_text(re.compile("History goes back to .*, its pictures back to"))
    press(page, "Earlier")
    expect(page.locator("#verdict")).to_have_text("There is no history of these streams in that time.")
