"""HLS as real servers send it."""

import hashlib
import io
import re
import time
from dataclasses import replace
from pathlib import Path

import av
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from support import CLIPS, ffmpeg
from support.peers import WebServer, reply
from support.video import transport_stream, trickle, watching

from streamseek.ingest.address import parse_source
from streamseek.ingest.hls import ADVERT

PROGRAMME = 320  # the widths of their pictures
OTHER = 160
SECONDS = 0.6  # of a segment


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hls")
    small = ["-vf", "scale=160:90"]
    made = {
        "programme.ts": transport_stream(folder, "rabbit", seconds=SECONDS),
        "other.ts": transport_stream(folder, "car", *small, seconds=SECONDS),
        "pids.ts": transport_stream(folder, "car", *small, "-mpegts_start_pid", "0x300", seconds=SECONDS),
        "junk.ts": b"<html>Not here</html>" * 100,
    }
    for name, width in {"programme": PROGRAMME, "other": OTHER}.items():
        hls = ["-f", "hls", "-hls_segment_type", "fmp4", "-hls_fmp4_init_filename", f"{name}.mp4"]
        ffmpeg("-i", CLIPS["car"], "-t", SECONDS, "-an", "-s", f"{width}x90", *hls, folder / f"{name}.m3u8")
    return made | {path.name: path.read_bytes() for path in [*folder.glob("*.mp4"), *folder.glob("*.m4s")]}


def channel(files, entries, head="#EXT-X-TARGETDURATION:1"):
    """A `respond` for a live playlist that gains one of these entries at a time, and then repeats the last."""
    started = []

    def respond(request):
        name = Path(request.path.partition("?")[0]).name
        if name != "live.m3u8":
            return reply(request, files.get(name, b""), 200 if name in files else 404)
        started.append(time.monotonic())
        count = int((started[-1] - started[0]) / SECONDS) + 1
        listed = [entries[min(number, len(entries) - 1)] for number in range(count)]
        lines = (
            entry if "#EXTINF" in entry else re.sub(r"(\S+)$", rf"#EXTINF:{SECONDS},\n\1", entry) for entry in listed
        )
        return reply(request, "\n".join(["#EXTM3U", head, *lines, ""]).encode())

    return respond


@pytest.mark.parametrize(
    "entries",
    [
        ["programme.ts", "pids.ts", "programme.ts"],
        ["programme.ts", "missing.ts", "#EXT-X-GAP\ngap.ts", "other.ts", "programme.ts"],
        ["programme.ts", "#EXT-X-DISCONTINUITY\njunk.ts", "#EXT-X-DISCONTINUITY\nother.ts", "programme.ts"],
        [f'#EXT-X-MAP:URI="{name}.mp4"\n{name}0.m4s' for name in ("programme", "other", "programme")],
        [
            '#EXT-X-PROGRAM-DATE-TIME:soon\n#EXTINF:0.6 tvg-id="a",Title\nprogramme.ts',
            "#EXT-X-KEY:METHOD=NONE,\n#EXTINF: 0.6\nother.ts",
            "programme.ts",
        ],
    ],
    ids=["other PIDs", "holes", "junk", "init sections", "loose syntax"],
)
def test_it_plays_on_without_a_reconnect(files, entries):
    with (
        WebServer(channel(files, entries, "#EXT-X-TARGETDURATION:2.0")) as web,
        watching(f"{web.url}/live.m3u8") as hls,
    ):
        hls.until(lambda: hls.scenes == [PROGRAMME, OTHER, PROGRAMME])
        assert hls.health.reconnects == 0, hls.errors


@pytest.mark.parametrize("dead", ["playlist", "missing.ts", "junk.ts", "#EXT-X-GAP\nother.ts"])
def test_a_dead_rendition_gives_way_to_the_next(files, dead):
    renditions = {"360": channel(files, [f"#EXT-X-DISCONTINUITY\n{dead}"]), "720": channel(files, ["programme.ts"])}

    def respond(request):
        folder = request.path.split("/")[1]
        if folder == "master.m3u8":
            lines = (f"#EXT-X-STREAM-INF:BANDWIDTH={n},RESOLUTION=1280x{n}\n{n}/live.m3u8\n" for n in renditions)
            return reply(request, "".join(["#EXTM3U\n", *lines]).encode())
        return reply(request, status=404) if (dead, folder) == ("playlist", "360") else renditions[folder](request)

    with WebServer(respond) as web, watching(f"{web.url}/master.m3u8") as hls:
        assert hls.until(lambda: hls.scenes) == [PROGRAMME] and hls.health.reconnects == 0


def test_a_batch_of_segments_is_played_whole_and_a_late_one_is_waited_for(files):
    asked = []
    names = ["programme.ts", "other.ts"] * 3

    def respond(request):
        asked.append(name := Path(request.path).name)
        if name != "live.m3u8":
            return reply(request, status=404) if asked[1:] == [name] else reply(request, files[name])
        entries = "".join(f"#EXTINF:1,\n{name}\n" for name in names[: 1 if len(asked) == 1 else None])
        return reply(request, f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n{entries}".encode())

    with WebServer(respond) as web, watching(f"{web.url}/live.m3u8") as hls:
        hls.until(lambda: hls.scenes == [PROGRAMME, OTHER] * 3)
        assert hls.health.reconnects == 0


def test_digest_authentication_never_sends_the_password_bare(files):
    play = channel(files, ["programme.ts"])
    sent = set()

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def respond(request):
        sent.add((header := request.headers.get("Authorization", "")).partition(" ")[0])
        if md5(md5("me", "cam", "p@ss"), "once", md5("GET", request.path)) in header:
            return play(request)
        return reply(request, status=401, WWW_Authenticate='Digest realm="cam", nonce="once"')

    with WebServer(respond) as web, watching(f"{web.url}/live.m3u8".replace("//", "//me:p@ss@")) as hls:
        assert hls.until(lambda: hls.scenes) == [PROGRAMME] and sent == {"", "Digest"}


@pytest.mark.parametrize("path", ["a.m3u8", "a.ts", "list/a.m3u8"])
def test_secrets_do_not_follow_a_redirect_or_a_segment_to_another_origin(files, path):
    own = []
    foreign = []

    def elsewhere(request):
        foreign.append(request.headers)
        trickle(files["programme.ts"] * 2, 0.5, then_hold=0)(request)

    def respond(request):
        own.append(request.headers)
        if request.path.startswith("/list"):
            return reply(request, f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other.url}/0.ts\n".encode())
        return reply(request, status=302, Location=f"{other.url}/raw")

    with WebServer(respond) as web, WebServer(elsewhere) as other:
        source = parse_source(f"{web.url}/{path}".replace("//", "//me:SECRET@"))
        with watching(replace(source, headers=(("X-Key", "SECRET"), ("Referer", "http://page/")))) as hls:
            assert hls.until(lambda: hls.scenes) == [PROGRAMME]
    assert {each["X-Key"] for each in own} == {"SECRET"}
    assert {(each["X-Key"], each["Authorization"], each["Referer"]) for each in foreign} == {
        (None, None, "http://page/")
    }


def with_encrypted_samples(content, key):
    """Apple's scheme for H.264: past a slice's first 32 bytes, one block in ten."""

    def encrypted(unit):
        if len(unit) <= 48 or unit[0] & 31 not in (1, 5):
            return unit
        cipher = Cipher(algorithms.AES(key), modes.CBC(bytes(16))).encryptor()
        unit = bytearray(unit)
        for at in range(32, len(unit) - 16, 160):
            unit[at : at + 16] = cipher.update(unit[at : at + 16])
        return re.sub(rb"\x00\x00(?=[\x00-\x03])", b"\x00\x00\x03", bytes(unit))

    result = io.BytesIO()
    with av.open(io.BytesIO(content)) as source, av.open(result, "w", "mpegts") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for old in filter(lambda packet: packet.size, source.demux(video=0)):
            units = re.split(rb"\x00?\x00\x00\x01", bytes(old))[1:]
            packet = av.Packet(b"".join(b"\0\0\0\1" + encrypted(unit) for unit in units))
            packet.stream = stream
            packet.time_base = old.time_base
            packet.pts = old.pts
            packet.dts = old.dts
            output.mux(packet)
    return result.getvalue()


def test_encrypted_samples(files):
    own = {"key": bytes(range(16)), "0.ts": with_encrypted_samples(files["programme.ts"], bytes(range(16)))}
    entry = '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="key",IV=0x0\n0.ts'
    with WebServer(channel(own, [entry])) as web, watching(f"{web.url}/live.m3u8") as hls:
        hls.until(lambda: len(hls.widths) > 3)
        first = hls.reader.packet_buffer.after(-1)[1][1].data
    assert first[-100:] in bytes(list(av.open(io.BytesIO(files["programme.ts"])).demux(video=0))[1])


PLUGIN = """
import re
from streamlink.plugin import Plugin, pluginmatcher
from streamlink.plugins.twitch import TwitchHLSStream
from streamlink.stream.hls import MuxedHLSStream

@pluginmatcher(re.compile(r"http://127.0.0.1:\\d+/page"))
class LocalSite(Plugin):
    def _get_streams(self):
        self.session.http.get(self.url)
        self.session.http.headers["X-Site"] = "own"
        video = self.url.replace("page", "live.m3u8")
        return {"360p": MuxedHLSStream(self.session, video, "sound.m3u8", TwitchHLSStream, headers={"X-Stream": "own"})}

__plugin__ = LocalSite
"""


def test_a_page_with_separate_sound_its_own_cookies_and_adverts(files, tmp_path, monkeypatch):
    (tmp_path / "streamlink/plugins").mkdir(parents=True)
    (tmp_path / "streamlink/plugins/localsite.py").write_text(PLUGIN)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    play = channel(files, ["programme.ts", *["#EXTINF:0.6,Amazon|1\nother.ts"] * 6, "programme.ts"])

    def respond(request):
        if request.path == "/page":
            return reply(request, b"<html>", Content_Type="text/html", Set_Cookie="viewer=1")
        sent = [request.headers[name] for name in ("Cookie", "X-Site", "X-Stream")]
        return play(request) if sent == ["viewer=1", "own", "own"] else reply(request, status=403)

    with WebServer(respond) as web, watching(f"{web.url}/page") as page:
        page.until(lambda: page.health.error == ADVERT)
        page.until(lambda: page.health.state == "live")
        assert page.scenes == [PROGRAMME] and page.health.reconnects == 0
