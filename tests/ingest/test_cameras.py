"""Cameras that send whole pictures, send them slowly, or are part of this machine."""

import io
import itertools
import time
from dataclasses import replace

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import CLIPS, first_picture
from support.peers import WebServer, reply
from support.video import watching

from streamseek.ingest import devices, hardware, mjpeg, reader
from streamseek.ingest.address import parse_source
from streamseek.ingest.liveness import Liveness


def picture(width, kind="JPEG", **options):
    file = io.BytesIO()
    Image.fromarray(first_picture("car")).resize((width, 90)).save(file, kind, **options)
    return file.getvalue()


JPEG = picture(160)
WITH_THUMBNAIL = JPEG[:2] + b"\xff\xe1" + (len(small := picture(16)) + 2).to_bytes(2) + small + JPEG[2:]
MULTIPART = "multipart/x-mixed-replace; boundary=frame"


def endless(content_type, part, gaps=(0.1,)):
    def respond(request):
        reply(request, Content_Type=content_type)
        for gap in itertools.chain(gaps, itertools.repeat(gaps[-1])):
            request.wfile.write(part)
            time.sleep(gap)

    return respond


@pytest.mark.parametrize(
    ("content_type", "part"),
    [
        (MULTIPART, b"--other\nContent-type:image/jpg\n\n" + JPEG),
        (MULTIPART, b"Content-Type: image/jpeg\r\nContent-Length: 10\r\n\r\n" + JPEG + b"\r\n--frame\r\n"),
        ("multipart/x-mixed-replace", b"\r\n\r\nframe\r\n\r\n" + WITH_THUMBNAIL + bytes(50)),
        (MULTIPART, b"--frame\r\n\r\n" + JPEG[:-2]),
        (MULTIPART, b"--frame\r\nContent-Type: image/png\r\n\r\n" + picture(160, "PNG")),
        ("application/octet-stream", JPEG),
    ],
    ids=["wrong boundary", "wrong length", "no headers", "no end marker", "png", "bare"],
)
def test_mjpeg_off_the_letter_of_the_standard(content_type, part):
    with WebServer(endless(content_type, part, (0.03,))) as web, watching(f"{web.url}/stream") as camera:
        camera.until(lambda: len(camera.widths) > 3)
        assert camera.scenes == [160] and camera.health.reconnects == 0


@pytest.mark.parametrize("header", [b"Pragma : no-cache", b"No colon here", b"Content-Length: -1"])
def test_a_board_with_sloppy_http_and_room_for_one_viewer(header):
    busy_until = [0]

    def respond(request):
        if time.monotonic() < busy_until[0]:
            return reply(request, status=503)
        request.wfile.write(b"HTTP/1.1 200 OK\r\n%b\r\nContent-Type: %b\r\n\r\n" % (header, MULTIPART.encode()))
        while True:
            busy_until[0] = time.monotonic() + 0.3  # it notices a hang-up only later
            request.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + JPEG + b"\r\n")
            time.sleep(0.1)

    with WebServer(respond) as web, watching(f"{web.url}/stream") as camera:
        camera.until(lambda: len(camera.widths) > 3)
        assert camera.scenes == [160] and camera.health.reconnects <= 2


@given(st.lists(st.integers(1, 3000), min_size=1))
def test_pictures_come_out_whole_however_the_bytes_arrive(sizes):
    pictures = [WITH_THUMBNAIL, PROGRESSIVE, PNG, JPEG]
    stream = io.BytesIO(b"\r\n--frame\r\n\r\n".join(pictures))
    sizes = itertools.cycle(size + 20 for size in sizes)
    assert list(mjpeg.split_pictures(iter(lambda: stream.read(next(sizes)), b""))) == pictures


PROGRESSIVE = picture(32, progressive=True)
PNG = picture(8, "PNG")


@pytest.mark.parametrize("path", ["snap.jpg", "snapshot.cgi?channel=1"])
def test_a_snapshot_is_fetched_again_and_again(path, monkeypatch):
    monkeypatch.setattr(mjpeg, "SNAPSHOT_SECONDS", 0.2)
    answers = itertools.chain([(JPEG, 200)] * 3, [(b"", 503)], itertools.repeat((picture(200), 200)))
    with WebServer(lambda request: reply(request, *next(answers))) as web, watching(f"{web.url}/{path}") as camera:
        camera.until(lambda: camera.scenes == [160, 200])
        assert camera.health.reconnects == 0


def test_a_slow_camera_stays_live_once_it_has_shown_its_pace():
    with WebServer(endless(MULTIPART, JPEG, (5,))) as web, watching(f"{web.url}/road.mjpg") as camera:
        camera.until(lambda: len(camera.widths) == 2)
        camera.errors.clear()
        camera.until(lambda: len(camera.widths) == 3)
        assert camera.errors == {None} and camera.health.reconnects == 0


def test_a_quick_camera_that_hangs_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(reader, "retry_delay", lambda _: 0)
    with WebServer(endless(MULTIPART, JPEG, (*[0.1] * 12, 60))) as web, watching(f"{web.url}/a.mjpg") as camera:
        camera.until(lambda: camera.health.reconnects == 1 and camera.health.state == "live")


@pytest.mark.parametrize(
    ("gaps", "silence"), [([], 4), ([10], 25), ([0.04] * 30 + [30], 4), ([0, 10, 0], 25), ([10] + [0.04] * 30, 4)]
)
def test_silence_is_judged_by_the_pace_and_not_by_one_stall(gaps, silence):
    liveness = Liveness(0)
    for now in itertools.accumulate([0, *gaps]):
        liveness.note_packet(now)
    assert liveness.silence_seconds(4) == pytest.approx(silence)


def test_a_mac_camera_needs_a_frame_rate_and_says_to_try_again(monkeypatch):
    """A stand-in for AVFoundation, which no other system has, that fails as its users report."""
    open_file = av.open

    class Camera:
        def __init__(self):
            self._file = open_file(CLIPS["car"])
            self._packets = self._file.demux()
            self.streams = self._file.streams
            self.format = self._file.format

        def __enter__(self):
            return self

        def __exit__(self, *exception):
            self._file.close()

        def demux(self):
            yield from itertools.islice(self._packets, 1)
            raise BlockingIOError

    def open_device(device, mode, device_format, options=None):
        if device_format != "avfoundation":
            return open_file(device, mode, device_format)
        if options.get("framerate") != "25":
            raise OSError(5, "Input/output error")
        return Camera()

    monkeypatch.setattr(devices.av, "open", open_device)
    with watching("avfoundation:0") as camera:
        camera.until(lambda: len(camera.widths) > 3)
        assert camera.health.reconnects == 0


def test_video_is_decoded_whether_or_not_the_gpu_is_there():
    source = replace(parse_source(str(CLIPS["car"])), hardware_decoder="cuda")
    with watching(source) as file:
        assert file.until(lambda: file.scenes) == [176]
    accelerator = hardware.accelerator("cuda")
    assert accelerator is None or accelerator.options == {"primary_ctx": "1"}
