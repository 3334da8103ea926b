"""Many streams, on small screens and by keyboard."""

import re

from playwright.sync_api import expect
from support import CLIPS, free_port
from support.page import PHONE, assert_accessible, field, item, press

HTML_NAME = "<img src=x onerror=alert(1)>&amp;"


def add_dead_streams(site, count):
    port = free_port()
    for number in range(count):
        site.post("streams", name=f"camera {number}", url=f"rtsp://127.0.0.1:{port}/{number}", tags=[f"place {number}"])


def test_streams_are_narrowed_sorted_and_removed_together(site, page):
    add_dead_streams(site, 42)
    names = page.locator("#stream-list .name")
    page.goto(f"{site.url}/?view=streams&sort=name")
    expect(names).to_have_count(40)
    assert names.all_inner_texts()[8:11] == ["camera 8", "camera 9", "camera 10"]
    page.get_by_label("State").select_option("Down or in trouble")
    field(page, "Find").fill("#PLACE 4")
    expect(names).to_have_text(["camera 4", "camera 40", "camera 41"])
    assert_accessible(page, "dark", PHONE)
    field(page, "Find").fill("")
    field(page, "Select all").check()
    press(page, "Remove 42 selected…")
    press(page, "Remove 42 streams")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert site.states().keys() == CLIPS.keys()

    page.get_by_label("State").select_option("All")
    press(item(page, "car"), "Remove…")
    expect(page.get_by_role("dialog")).to_contain_text("“car” will be back at the next start")


def test_a_stream_is_renamed_and_its_address_corrected(site, page):
    page.goto(f"{site.url}/?view=streams")
    for address, refusal in {
        "127.0.0.1:554/live": "starts with its protocol",
        "rtsp://***@127.0.0.1/a": "in full",
    }.items():
        field(page, "Address").fill(address)
        page.keyboard.press("Enter")
        expect(page.locator("#new-stream .error")).to_contain_text(refusal)
    field(page, "Address").fill(f"rtsp://127.0.0.1:{free_port()}/a")
    page.keyboard.press("Enter")
    press(item(page, "127.0.0.1"), "Edit")
    editor = page.get_by_role("dialog")
    field(editor, "Name").fill(HTML_NAME)
    field(editor, "Address").fill("car.mp4")
    assert_accessible(page)
    press(editor, "Save")
    expect(item(page, HTML_NAME).locator(".state.live")).to_be_visible()
    press(page, "Wall")
    expect(page.locator("#tiles .name").last).to_have_text(HTML_NAME)
    press(page, "Unusual")
    expect(page.locator("#verdict")).to_contain_text(re.compile("looks? unusual"))
    expect(page.locator("#tiles .score")).to_have_count(4)


def test_a_small_screen_has_room_for_what_matters(site, page):
    add_dead_streams(site, 40)
    page.set_viewport_size(PHONE)
    page.goto(site.url)
    press(page, "Tags (40)…")
    expect(page.get_by_role("checkbox", name="place 7")).to_be_visible()
    page.keyboard.press("Escape")
    header = page.locator("header").bounding_box()
    assert header["height"] < PHONE["height"] / 5

    page.locator("#tiles a").last.focus()
    for _ in range(14):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").bounding_box()["y"] >= header["height"]
    page.get_by_role("searchbox", name="What to look for").fill("a cartoon")
    expect(page.locator(".match")).to_be_in_viewport(ratio=1)
    assert_accessible(page, "light", PHONE)

    page.set_viewport_size({"width": 844, "height": 390})
    press(page, "Follow")
    expect(page.locator("#player video")).to_be_in_viewport(ratio=0.99)
