"""The page keeps what the user did."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect
from support import CLIPS, ffmpeg, first_picture, free_port
from support.page import assert_accessible, drag, field, item, picture_loads, press


def save(page):
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_two_tabs_edit_one_watch(site, tabs):
    site.post("watches", name="visit", query="a giant squid")
    first, second = tabs.new_page(), tabs.new_page()
    for tab, seconds in [(first, "5"), (second, "")]:
        tab.goto(f"{site.url}/?view=watches&open=watch&item=visit")
        field(tab, "For at least (seconds)").fill(seconds)
    field(first, "Webhook").fill(f"http://127.0.0.1:{free_port()}/SECRET")
    save(first)
    field(second, "Apprise addresses (one a line)").press_sequentially(f"json://127.0.0.1:{free_port()}/a")
    field(second, "For at least (seconds)").fill("9")
    press(second, "Save")
    expect(second.get_by_role("dialog")).to_contain_text("changed elsewhere meanwhile. Its min seconds is now 5")
    assert site.listed("watches")["visit"]["notify"] == []
    assert_accessible(second)
    press(second, "Take that change")
    save(second)
    watch = site.listed("watches")["visit"]
    assert (watch["min_seconds"], watch["webhook"][-3:], watch["notify"]) == (5, "***", ["json://***"])
    assert "SECRET" not in second.content()


def test_two_tabs_edit_one_stream(site, tabs):
    site.patch("streams/car", tags=["news, sport"])
    zoning, tagging, late = (tabs.new_page() for _ in range(3))
    for tab in (zoning, tagging, late):
        tab.goto(f"{site.url}/?view=streams&open=stream&item=car")
        expect(tab.get_by_role("dialog")).to_contain_text("#news, sport")
    press(zoning, "Add a zone")
    save(zoning)
    field(tagging, "Add tags, with commas between").fill("#Inside, <b>")
    save(tagging)
    stream = site.listed("streams")["car"]
    assert (stream["tags"], stream["zones"]) == (["news, sport", "inside", "<b>"], {"zone 1": [0.25, 0.25, 0.75, 0.75]})

    press(late, "Remove #news, sport")
    press(late, "Save")
    press(late, "Keep mine")
    save(late)
    stream = site.listed("streams")["car"]
    assert (stream["tags"], [*stream["zones"]]) == ([], ["zone 1"])


def test_back_undoes_one_step_and_reload_changes_nothing(site, page):
    site.patch("streams/car", tags=["inside"])
    box = page.get_by_role("searchbox", name="What to look for")
    page.goto(f"{site.url}/?view=folow")
    expect(page.locator("#tiles .tile")).to_have_count(3)
    box.press_sequentially("/a person")
    field(page, "Something to exclude").fill("a cartoon")
    page.keyboard.press("Enter")
    press(page, "#inside")
    page.get_by_role("button", name="More like this on car").press("Enter")
    expect(page).to_have_url(re.compile("example="))
    page.reload()
    expect(box).to_have_value("a person")
    expect(page.locator("#verdict")).to_contain_text("1 stream shows “a person” like the example")
    for gone in ["example=", "tag=", "exclude=", "q="]:
        assert gone in page.url
        page.go_back()
        assert gone not in page.url and page.url.startswith(site.url)
    expect(box).to_have_value("")
    page.go_back()
    assert page.url == "about:blank"


def test_back_closes_a_dialog_and_keeps_what_was_typed(site, page):
    page.goto(f"{site.url}/?view=watches")
    press(page, "New watch…")
    field(page, "What").fill("a giant squid")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("link", name="New watch…")).to_be_focused()
    page.go_forward()
    expect(field(page, "What")).to_have_value("a giant squid")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("view=watches$"))
    press(page, "New watch…")
    expect(field(page, "What")).to_have_value("a giant squid")
    press(page, "Cancel")
    press(page, "New watch…")
    expect(field(page, "What")).to_have_value("")


def test_watches_follow_a_renamed_zone_and_are_named_before_they_lose_one(site, page):
    site.post("streams", name="door", url="car.mp4", zones={"step": [0, 0, 0.5, 0.5]})
    site.post("watches", name="parcel", query="a giant squid", zones=["step"])
    page.goto(f"{site.url}/?view=streams&open=stream&item=door")
    field(page, "Zone name").fill("porch")
    expect(page.locator(".closing")).to_contain_text("renamed in “parcel” too")
    save(page)
    assert site.listed("watches")["parcel"]["zones"] == ["porch"]
    expect(item(page, "door")).to_contain_text("porch")
    press(item(page, "door"), "Edit")
    press(page.locator("#zones"), "Remove")
    expect(page.locator(".closing")).to_contain_text("The watch “parcel” will stop looking there")
    press(page, "Cancel")
    press(item(page, "door"), "Remove…")
    expect(page.get_by_role("dialog")).to_contain_text("The watch “parcel” will stop looking there")


def test_a_zone_is_saved_where_it_was_drawn_on_a_portrait_camera_in_a_short_window(site, page):
    ffmpeg("-i", CLIPS["car"], "-t", 1, "-vf", "scale=90:320,fps=5", site.media / "tall.mp4")
    site.post("streams", name="tall", url="tall.mp4")
    page.set_viewport_size({"width": 1000, "height": 400})
    page.goto(f"{site.url}/?view=streams&open=stream&item=tall")
    picture_loads(picture := page.locator("#canvas img"))
    drag(page, picture, (0.25, 0.25), (0.75, 0.6))
    field(page, "Bottom %").fill("10")
    press(page, "Save")
    expect(page.locator(".closing")).to_contain_text("at least 1% more than left, and bottom than top")
    field(page, "Bottom %").fill("60")
    save(page)
    assert site.listed("streams")["tall"]["zones"] == {"zone 1": pytest.approx([0.25, 0.25, 0.75, 0.6], abs=0.025)}


def test_nothing_is_added_twice_and_every_refusal_can_be_read(site, page, tmp_path):
    port = free_port()
    page.goto(f"{site.url}/?view=streams")
    field(page, "Address").fill(f"rtsp://127.0.0.1:{port}/one")
    page.get_by_role("button", name="Add stream").dblclick()
    expect(item(page, "127.0.0.1")).to_be_visible()
    lines = ["#EXTINF:-1,Listed", f"rtsp://127.0.0.1:{port}/two", "gopher://127.0.0.1/a", "rtsp:/127.0.0.1/b"]
    (tmp_path / "list.m3u").write_text("\n".join(lines))
    for report in ["Added “Listed”", "Added 0 streams. Already here: “Listed”"]:
        page.locator("#list").set_input_files(tmp_path / "list.m3u")
        expect(page.locator("#new-stream")).to_contain_text(report)
        expect(page.locator("#refusals li")).to_have_text(
            [re.compile("line 3.*not supported"), re.compile("line 4.*slashes")]
        )
    assert site.states().keys() - CLIPS.keys() == {"127.0.0.1", "Listed"}


def test_an_example_shows_in_another_tab_and_in_its_watch(site, tabs, tmp_path):
    page = tabs.new_page()
    page.goto(site.url)
    expect(page.locator("#tiles .tile")).to_have_count(3)
    picture = Image.fromarray(first_picture("rabbit")).convert("RGBA")
    picture.paste((0, 0, 0, 0), (0, 0, 60, 60))
    picture.save(tmp_path / "rabbit.png")
    page.locator("#image").set_input_files(tmp_path / "rabbit.png")
    expect(page.locator(".match .name")).to_have_text(["rabbit"])
    other = tabs.new_page()
    other.goto(page.url)
    picture_loads(thumbnail := other.locator("#refine img"))
    corner = """image => {
      const context = new OffscreenCanvas(9, 9).getContext("2d");
      context.drawImage(image, 0, 0);
      return context.getImageData(5, 5, 1, 1).data[0];
    }"""
    assert thumbnail.evaluate(corner) > 240
    press(other, "Alert me")
    picture_loads(item(other, "like the example").get_by_role("img"))
