from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CLIPS

from streamseek import InvalidInput, NameTaken
from streamseek.sources.address import Kind, parse_source, require_present
from streamseek.stream_lists import specs_from_arguments


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("rtsp://cam.local:554/Streaming/Channels/101", "rtsp://cam.local:554/Streaming/Channels/101"),
        ("http://127.0.0.1:8000/3.ts", "http://127.0.0.1:8000/3.ts"),
        (" RTSP://john.doe:SECRET@[::1]:554/main ", "rtsp://***@[::1]:554/main"),
        ("https://SECRET@cam.local/a.m3u8?token=SECRET#SECRET", "https://***@cam.local/a.m3u8?***"),
        ("rtmp://cam.local/SECRET", "rtmp://cam.local/***"),
        ("rtmp://cam.local/live/SECRET", "rtmp://cam.local/live/***"),
        ("rtsp://cam.local/user=admin&password=SECRET&channel=1", "rtsp://cam.local/***"),
        ("rtsps://cam.local:7441/SECRET1a2b3c4d5e6f", "rtsps://cam.local:7441/***"),
        ("http://tv.local/live/me/SECRET/12.ts", "http://tv.local/live/***/***/12.ts"),
        ("https://tv.local/@channel/live", "https://tv.local/@channel/live"),
        ("udp://@239.0.0.1:1234", "udp://239.0.0.1:1234"),
    ],
)
def test_shown_address_has_no_secret(typed, shown):
    source = parse_source(typed)
    assert source.shown == shown
    assert "SECRET" not in repr(source)


@pytest.mark.parametrize("password", ["p@ss", "a/b", "why?", "100%", "#1", "a:b", "@/?%#", "pä ss", "[x]"])
@pytest.mark.parametrize("typed_as", [str, lambda text: quote(text, safe="")])
def test_password_is_read_raw_or_encoded(password, typed_as):
    url = urlsplit(parse_source(f"rtsp://admin:{typed_as(password)}@cam.local:554/main").url)
    assert (unquote(url.password), url.hostname, url.port, url.path) == (password, "cam.local", 554, "/main")


def test_ambiguous_password_is_explained():
    with pytest.raises(InvalidInput, match=r"more than one way.*%2F"):
        parse_source("rtsp://admin:123/abc@cam.local/main")


@given(
    st.sampled_from(["rtsp://", "rtsp:/", "rtsp//", "rtps://", "", "http://", "://"]),
    st.text("@/?%#:[]a1. =", max_size=5),
    st.text("@/?%#:[]a1. =", max_size=5),
    st.sampled_from(["cam.local/main", "cam.local:99999", "cam:port/x", "", "[::1/x", "cam.local:554"]),
)
def test_no_outcome_shows_the_password(scheme, before, after, tail):
    try:
        source = parse_source(f"{scheme}admin:{before}SECRET{after}@{tail}")
        require_present(source)
        shown = source.shown
    except InvalidInput as error:
        shown = str(error)
    assert "SECRET" not in shown


def test_devices_and_files():
    assert parse_source("/dev/video0").url == "v4l2:/dev/video0"
    assert parse_source("avfoundation:0").kind is Kind.DEVICE
    assert parse_source(CLIPS["car"].as_uri()).url == str(CLIPS["car"])
    assert parse_source("concat:a|b").kind is Kind.FILE


def test_sources_get_distinct_names():
    typed = ["rtsp://u:p=1@cam/a", "rtsp://cam/b?x=1", "door=rtsp://cam/c", str(CLIPS["street"])]
    assert [spec.name for spec in specs_from_arguments(typed, ["bikes"])] == ["cam", "cam-2", "door", "bikes-2"]
    with pytest.raises(NameTaken):
        specs_from_arguments(["a=rtsp://cam/1", "a=rtsp://cam/2"])
