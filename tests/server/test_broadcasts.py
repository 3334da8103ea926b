"""Words, topics, silence and the channel, on one real server, through HTTP, the commands and the page."""

import csv
import io
import subprocess

import av
import pytest
from playwright.sync_api import expect
from support import QUERIES, eventually
from support.broadcasts import SPEECH, TONES, programme
from support.captions import rolling
from support.peers import Processes
from support.server import Server

CAPTIONS = rolling("<b>PLEASE</b> EVACUATE", "THE VALLEY")


@pytest.fixture(scope="module")
def station(space, tmp_path_factory):
    """ "news" shows the car, and has captions and music. "cartoon" is dead air, and "mute" has no sound at all."""
    folder = tmp_path_factory.mktemp("station")
    programme(folder / "news.ts", sound=TONES, captions=CAPTIONS)
    programme(folder / "cartoon.ts", "rabbit", sound="anullsrc")
    programme(folder / "mute.ts", "street")
    programme(folder / "talk.ts", "street", seconds=6, sound=SPEECH)
    with Processes() as running:
        server = Server(
            running, folder, "--media-dir", folder, *(folder / f"{n}.ts" for n in ("news", "cartoon", "mute"))
        )
        server.await_live("news", "cartoon", "mute")
        yield server


def matches(server, **question):
    return [result for result in server.get("search", **question)["results"] if result["match"]]


def test_words_are_found_live_alone_and_with_a_picture(station):
    (found,) = eventually(lambda: matches(station, says="evacuate the valley"))
    assert (found["stream"], found["text_from"]) == ("news", "captions") and "EVACUATE THE VALLEY" in found["text"]
    assert [each["stream"] for each in eventually(lambda: matches(station, q=QUERIES["car"], says="evacu*"))] == [
        "news"
    ]
    assert matches(station, q=QUERIES["rabbit"], says="evacuate") == matches(station, says="evacuate the city") == []
    assert "text_from" in station.get("search", says="evacuate", stream="mute")["warnings"][0]
    with station.http.stream("GET", "/api/follow", params={"says": "valley"}) as events:
        assert '"stream": "news"' in (line := next(events.iter_lines())) and "VALLEY" in line
    assert station.http.get("/api/search", params={"says": "*"}).status_code == 400


def test_watches_fire_on_words_and_on_dead_air(station):
    station.post("watches", name="words", says="evacuate")
    station.post("watches", name="elsewhere", query=QUERIES["rabbit"], says="evacuate")
    station.post("watches", name="dead air", kind="silent", min_seconds=1)
    station.post("watches", name="deaf", kind="silent", streams=["mute"])
    alerts = eventually(lambda: len(found := station.get("alerts")["alerts"]) > 1 and found)
    assert sorted((each["watch"], each["stream"]) for each in alerts) == [("dead air", "cartoon"), ("words", "news")]
    assert "EVACUATE" in max(alerts, key=lambda each: each["watch"])["text"]
    assert "sound" in station.listed("watches")["deaf"]["error"]
    for name in station.listed("watches"):
        station.http.delete(f"/api/watches/{name}")


def test_speech_is_searchable_and_a_stream_without_sound_says_so(station):
    station.post("streams", name="talk", url="talk.ts", text_from=["speech"])
    assert station.patch("streams/mute", text_from=["Speech, captions"])["text_from"] == ["speech", "captions"]
    # The model may have to be downloaded first.
    (found,) = eventually(lambda: matches(station, says="leave the village"), 300)
    assert (found["stream"], found["text_from"]) == ("talk", "speech")
    assert "no sound" in eventually(lambda: station.listed("streams")["mute"]["text_problem"])
    assert any("'mute'" in warning and "no sound" in warning for warning in station.get("status")["warnings"])
    assert "no sound" in station.get("search", says="anything", stream="mute")["warnings"][0]
    assert station.http.patch("/api/streams/mute", json={"text_from": ["none", "speech"]}).status_code == 400
    station.http.delete("/api/streams/talk")
    station.patch("streams/mute", text_from="captions")


def test_the_commands_print_words_topics_and_airtime(station):
    assert "EVACUATE" in station.run("search", "--says", "evacuate", "--since", "1h").stdout
    assert "█" in station.run("airtime", QUERIES["rabbit"], "--since", "10s", "--plot").stdout.splitlines()[3]
    rows = list(
        csv.DictReader(io.StringIO(station.run("airtime", "--says", "valley", "--csv").stdout.lstrip("\ufeff")))
    )
    assert {(row["stream"], row["text_from"]) for row in rows} == {("news", "captions")}
    topics = {each["topic"]: each["streams"] for each in station.get("topics")["topics"]}
    assert topics["Animals"] == ["cartoon"]


def test_the_channel_plays_with_sound_by_a_view_link_and_shows_a_slate_for_nothing(station):
    def played(**question):
        token = (station.data_dir / "view-token").read_text().strip().replace("/", "!")
        url = station.http.build_request("GET", f"/view/{token}/api/follow.m3u8", params=question).url
        command = ["ffmpeg", "-v", "error", "-i", str(url), "-t", "4", "-c", "copy", "-f", "mpegts", "-"]
        content = subprocess.check_output(command, timeout=60)
        with av.open(io.BytesIO(content)) as video, av.open(io.BytesIO(content)) as sound:
            return next(video.decode(video=0)).width, max(frame.to_ndarray().max() for frame in sound.decode(audio=0))

    width, loudest = played(says="evacuate")
    assert width == 320 and loudest > 0.1
    assert played(says="nothing like it") == (854, pytest.approx(0, abs=0.001))
    assert station.http.get("/api/follow/unknown/1.ts").status_code == 404


def test_the_page_quotes_words_as_text_browses_topics_adds_up_airtime_and_plays_sound(station, browser):
    with browser.new_context() as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(station.url)
        page.get_by_role("button", name="Animals (1)").click()
        expect(page.locator(".tile .name")).to_have_text(["cartoon"], timeout=30_000)
        page.get_by_role("button", name="Group by topic").click()
        expect(page.locator(".topic .name")).to_have_count(3, timeout=30_000)
        page.fill("#query", f'{QUERIES["car"]} that says "please b evacuate"')
        expect(page.locator(".tile.match q")).to_contain_text("<b>PLEASE</b>", timeout=30_000)
        page.get_by_role("link", name="Follow", exact=True).click()
        page.get_by_role("button", name="Sound").click()
        heard = "video => !video.muted && video.webkitAudioDecodedByteCount"
        eventually(lambda: page.locator("video").evaluate(heard))
        page.get_by_role("link", name="Rewind").click()
        page.get_by_role("link", name="Airtime").click()
        expect(page.get_by_label("Stretches")).to_contain_text("EVACUATE", timeout=30_000)
        assert errors == []
