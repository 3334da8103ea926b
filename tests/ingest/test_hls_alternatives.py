"""Sound and subtitles that HLS sends apart from the video."""

import pytest
from support import CLIPS, ffmpeg
from support.peers import WebServer
from support.video import watching

from streamseek.analysers.text.base import Programme
from streamseek.analysers.text.captions import CaptionAnalyser

MASTER = """#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="Lost",URI="missing.m3u8"
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="Main",DEFAULT=YES,URI="sound.m3u8"
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="Lost",URI="missing.m3u8"
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",URI="words.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=1,AUDIO="a",SUBTITLES="s"
video.m3u8
"""
FIRST = "01:00:00.200 --> 01:00:01.400 line:0\n<v Ann>Fish &amp; <i>chips</i>\nat the caf&#233;\n"
SECOND = "NOTE unseen\n\n2\n01:00:01.500 --> 01:00:01.900\n&lt;b&gt; later\n"


def playlist(*names, ending):
    return "\n".join(["#EXTM3U", "#EXT-X-TARGETDURATION:2", *(f"#EXTINF:2,\n{name}" for name in names), ending])


@pytest.mark.parametrize("is_live", [False, True])
def test_they_come_in_step_with_the_video(tmp_path, is_live):
    ending = "" if is_live else "#EXT-X-ENDLIST"
    from_100 = "-t", 2, "-muxdelay", 0, "-output_ts_offset", 100
    ffmpeg("-i", CLIPS["car"], "-an", "-c:v", "libx264", "-bf", 0, *from_100, tmp_path / "video.ts")
    ffmpeg("-f", "lavfi", "-i", "sine", "-t", 1, tmp_path / "bare.aac")
    # Bare AAC, with the tag that says when it starts.
    frame = b"com.apple.streaming.transportStreamTimestamp\0" + int(100.5 * 90_000).to_bytes(8)
    tag = b"ID3\4\0\0" + (len(frame) + 10).to_bytes(4) + b"PRIV" + len(frame).to_bytes(4) + b"\0\0" + frame
    (tmp_path / "sound.aac").write_bytes(tag + (tmp_path / "bare.aac").read_bytes())
    head = "\ufeffWEBVTT\nX-TIMESTAMP-MAP=LOCAL:01:00:00.000,MPEGTS:9000000\n\n"
    texts = {
        "master.m3u8": MASTER,
        "video.m3u8": playlist("video.ts", ending=ending),
        "sound.m3u8": playlist("sound.aac", ending=ending),
        "words.m3u8": playlist("1.vtt", "2.vtt", ending=ending),
        "1.vtt": head + FIRST,
        "2.vtt": f"{head}{FIRST}\n{SECOND}",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, newline="\r\n")
    with WebServer(folder=tmp_path) as web, watching(f"{web.url}/master.m3u8") as watched:
        packets = watched.reader.packet_buffer
        watched.until(lambda: len(packets.cues) == 2 and len(packets.sound_after(-1)) > 20)
    found = CaptionAnalyser(Programme(packets, None), "base").read(0, is_last=True)
    assert [words.text for words in found] == ["Fish & chips at the café", "<b> later"]
    video_start = packets.newer_than(-1)[0].packets[0].decode_time
    assert packets.sound_after(-1)[0].seconds - video_start == pytest.approx(0.5, abs=0.01)
