from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import CLIPS

from streamseek import InvalidInput, NameTaken
from streamseek.common.masking import masked_text
from streamseek.common.text import checked_name
from streamseek.ingest.address import SourceKind, parse_source, require_present
from streamseek.streams.parsing import specs_from_arguments


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("rtsp://cam.local:554/Streaming/Channels/101", "rtsp://cam.local:554/Streaming/Channels/101"),
        ("http://127.0.0.1:8000/3.ts", "http://127.0.0.1:8000/3.ts"),
        (" RTSP://john.doe:SECRET@[::1]:554/main ", "rtsp://***@[::1]:554/main"),
        ("https://SECRET@cam.local/a.m3u8?token=SECRET#SECRET", "https://***@cam.local/a.m3u8?***"),
        ("rtmp://cam.local/SECRET", "rtmp://cam.local/***"),
        ("rtmp://cam.local/live/SECRET", "rtmp://cam.local/live/***"),
        ("rtsp://cam.local/user=admin&password=SECRET&channel=1", "rtsp://cam.local/channel=1&***"),
        ("rtsps://cam.local:7441/SECRET1a2b3c4d5e6f", "rtsps://cam.local:7441/***"),
        ("http://tv.local/live/me/SECRET/12.ts", "http://tv.local/live/***/***/12.ts"),
        ("https://tv.local/@channel/live", "https://tv.local/@channel/live"),
        ("http://tv.local/live/bob/SECRET/news.m3u8", "http://tv.local/live/***/***/news.m3u8"),
        ("http://tv.local/bob/secret/123/index.m3u8", "http://tv.local/***/***/123/index.m3u8"),
        ("http://tv.local/1234/567/news", "http://tv.local/***/***/news"),
        ("http://tv.local/iptv/SECRET/12/mono.m3u8", "http://tv.local/iptv/***/***/mono.m3u8"),
        ("rtsp://tv.local/bob/video/7", "rtsp://tv.local/***/***/7"),
        ("http://tv.local/live/garden/index.m3u8", "http://tv.local/live/garden/index.m3u8"),
        ("rtsp://nvr/h264/ch2/main/av_stream", "rtsp://nvr/h264/ch2/main/av_stream"),
        ("http://nvr/ISAPI/Streaming/channels/201/picture", "http://nvr/ISAPI/Streaming/channels/201/picture"),
        ("rtsp://nvr/cam/realmonitor?channel=3&subtype=1", "rtsp://nvr/cam/realmonitor?channel=3&subtype=1"),
        ("http://nvr/snap.cgi?user=me&pwd=SECRET&channel=3", "http://nvr/snap.cgi?channel=3&***"),
        ("rtsp://nvr/user=me_password=SECRET_channel=2_stream=0.sdp", "rtsp://nvr/channel=2&stream=0.sdp&***"),
        ("http://tv.local/edge/bob/12345678/5.ts", "http://tv.local/***/***/***/5.ts"),
        ("http://tv.local/cam1/secret2/index.m3u8", "http://tv.local/cam1/***/index.m3u8"),
        ("http://tv.local/playlist/bob/secret.m3u", "http://tv.local/playlist/***/***"),
        ("rtsp://nvr/unicast/c1/s0/live", "rtsp://nvr/unicast/c1/s0/live"),
        ("rtsp://nvr/1/profile2/media.smp", "rtsp://nvr/1/profile2/media.smp"),
        ("admin:SECRET 1@cam.local", "***@cam.local"),
        ("admin:SECRET@cam.local/main", "***@cam.local/main"),
        ("tv.local:8080/live/bob/SECRET/1.ts", "tv.local:8080/live/***/***/1.ts"),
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


@given(
    st.sampled_from(["rtsp://", "Door: http://", "rtsp:/", "rtps://", "", "tgram://"]),
    st.text("@/?%#:[]a1. =-", max_size=5),
    st.sampled_from(["cam.local/main", "cam.local:554", "10.0.0.2/a?channel=1"]),
)
@example("rtsp:/", "://", "cam.local/main")
@example("", ":http://", "cam.local/main")
def test_a_name_loses_its_secrets_once_and_for_all(scheme, more, tail):
    more = more if "://" in scheme else more.replace(" ", "")  # without a protocol, an address is one word
    name = masked_text(f"{scheme}admin:SECRET{more}@{tail}")
    assert "SECRET" not in name and masked_text(name) == name and masked_text(f"{name}-2") == f"{name}-2"


@pytest.mark.parametrize("name", [":SECRET@cam", "nvr/snap.cgi?user=bob&pwd=SECRET"])
def test_a_name_that_is_half_an_address_loses_its_secret(name):
    assert "SECRET" not in masked_text(name) and masked_text(masked_text(name)) == masked_text(name)


@pytest.mark.parametrize(
    "name",
    [
        "Front door",
        "News 24/7",
        "BBC: World",
        "me@home",
        "a/b <c>",
        "rtsp://cam/main",
        "St.Louis/Main Street Bridge",
        "UK:BBC News@Ten",
        "Cam:1 @ gate",
        "No.1/Front door camera",
        "http://cam.local (north)",
    ],
)
def test_an_ordinary_name_stays(name):
    assert masked_text(name) == name


def test_devices_and_files():
    assert parse_source("/dev/video0").url == "v4l2:/dev/video0"
    assert parse_source("avfoundation:0").kind is SourceKind.DEVICE
    assert parse_source(CLIPS["car"].as_uri()).url == str(CLIPS["car"])
    assert parse_source("concat:a|b").kind is SourceKind.FILE


def test_sources_get_distinct_names():
    typed = ["rtsp://u:p=1@cam/a", "rtsp://cam/b?x=1", "door=rtsp://cam/c", str(CLIPS["street"])]
    assert [spec.name for spec in specs_from_arguments(typed, ["bikes"])] == ["cam", "cam-2", "door", "bikes-2"]
    with pytest.raises(NameTaken):
        specs_from_arguments(["a=rtsp://cam/1", "a=rtsp://cam/2"])


@pytest.mark.parametrize("part", ["a", "a:", "a.", "***-1", "a:b@c/", "a=b&"])
def test_a_huge_name_is_refused_and_not_puzzled_over(part):
    with pytest.raises(InvalidInput, match="longer than 100"):
        checked_name(part * 200_000)
