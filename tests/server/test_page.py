from playwright.sync_api import expect
from support import QUERIES


def test_typing_ranks_the_thumbnails(server, browser):
    page = browser.new_page()
    page.goto(server.url)
    page.get_by_role("searchbox").fill(QUERIES["car"])
    expect(page.locator("figure").first).to_contain_text("car", timeout=15_000)
    assert page.locator("figure img").first.evaluate("picture => picture.naturalWidth") > 0
