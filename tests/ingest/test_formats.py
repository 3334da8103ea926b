"""Codecs and picture shapes. Each clip is made here from the sample of a man in a car."""

import io

import av
import pytest
from PIL import Image
from support import CLIPS, QUERIES, await_state, ffmpeg, free_port

FAST = "-preset ultrafast"
FORMATS = {
    "h265.mp4": f"-c:v libx265 {FAST} -x265-params log-level=none",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8",
    "mjpeg.avi": "-c:v mjpeg -q:v 3",
    "ten-bit.mkv": f"-pix_fmt yuv420p10le {FAST}",
    "grey.mkv": "-c:v ffv1 -pix_fmt gray",
    "odd.mkv": f"-s 175x143 -pix_fmt yuv444p {FAST}",
    "4k.mp4": f"-s 3840x2160 -r 4 {FAST}",
    "b-frames.mp4": "-bf 3 -g 20",
    "no-timestamps.h264": FAST,
    "latin-1-title.mkv": f"-metadata title=caf\udce9 -metadata:s:v title=\udcff {FAST}",
    "raw.avi": "-c:v rawvideo -pix_fmt yuyv422",
}


def assert_shows_the_car(engine, url):
    engine.add_stream("tested", url)
    await_state(engine, "tested", "live")
    assert engine.search("a person")[0].match
    assert engine.search(QUERIES["car"])[0].score > 100 * engine.search(QUERIES["rabbit"])[0].score


@pytest.mark.parametrize("name", FORMATS)
def test_format(engine, tmp_path, name):
    ffmpeg("-i", CLIPS["car"], "-t", 1, *FORMATS[name].split(), tmp_path / name)
    assert_shows_the_car(engine, tmp_path / name)


def test_interlaced_mpeg2_over_udp(engine, processes):
    url = f"udp://127.0.0.1:{free_port()}"
    encoding = "-s 720x576 -r 25 -c:v mpeg2video -flags +ilme+ildct -q:v 4"
    processes.play(CLIPS["car"], "-f", "mpegts", f"{url}?pkt_size=1316", encoding=encoding.split())
    assert_shows_the_car(engine, url)


def test_rotation_metadata_is_honoured(engine, tmp_path):
    with av.open(tmp_path / "rotated.mp4", "w") as output, av.open(CLIPS["car"]) as source:
        stream = output.add_stream("libx264", 30, width=144, height=176)
        stream.set_display_rotation(90)
        for frame in source.decode(video=0):
            output.mux(stream.encode(av.VideoFrame.from_image(frame.to_image().rotate(-90, expand=True))))
        output.mux(stream.encode())
    engine.add_stream("upright", CLIPS["car"])
    assert_shows_the_car(engine, tmp_path / "rotated.mp4")
    await_state(engine, "upright", "live")
    assert engine.search(like="upright")[0].score > 0.95
    assert Image.open(io.BytesIO(engine.picture("tested"))).size == (176, 144)
