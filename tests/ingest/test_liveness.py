"""A stream is live for as long as it gives pictures, and says why when it does not."""

import io
import socket
import time

import av
import numpy as np
import pytest
from support import CLIPS, await_error, eventually, ffmpeg, free_port
from support.peers import MediaServer, WebServer, reply
from support.video import transport_stream, trickle, watching

from streamseek.ingest import packet_buffer, remux
from streamseek.ingest.failures import NO_PUBLISHER, UNDECODABLE
from streamseek.ingest.health import StreamHealth, StreamState
from streamseek.worker.interface import Report
from streamseek.worker.supervisor import LONGEST_SET_ASIDE_SECONDS, SET_ASIDE_SECONDS, Penalty

SMALL = ["-vf", "scale=160:90"]
NULL_PACKET = b"\x47\x1f\xff\x10".ljust(188, b"\xff")
OTHER_SERVICE = ["-mpegts_start_pid", "0x300", "-mpegts_pmt_start_pid", "0x1100", "-mpegts_service_id", "7"]


def test_packets_that_no_longer_decode_are_not_life(tmp_path):
    sound = transport_stream(tmp_path, "car", seconds=1)
    noise = transport_stream(tmp_path, "car", "-bsf:v", "filter_units=remove_types=1|5", seconds=10)
    with WebServer(trickle(sound + noise, 11)) as web, watching(web.url) as camera:
        camera.until(lambda: camera.widths and camera.health.error)
        assert camera.health.state == "reconnecting"


def test_a_picture_that_stays_damaged_is_said_to_be(tmp_path):
    sound = transport_stream(tmp_path, "car", seconds=1)
    scrambled = np.frombuffer(transport_stream(tmp_path, "car", seconds=12), np.uint8).reshape(-1, 188).copy()
    scrambled[(scrambled[:, 1] == 1), 20:] = 0xFF  # the video's packets, but for the first of each frame
    with WebServer(trickle(sound + scrambled.tobytes(), 13)) as web, watching(web.url) as camera:
        camera.until(lambda: camera.health.error)
        assert (camera.health.state, camera.health.error) == ("reconnecting", UNDECODABLE)
        camera.until(lambda: camera.health.reconnects)


def test_an_advert_with_other_pids_over_http(tmp_path):
    programme = transport_stream(tmp_path, "rabbit", seconds=1)
    advert = transport_stream(tmp_path, "car", *SMALL, "-mpegts_start_pid", "0x300", seconds=1)
    with WebServer(trickle(programme + advert + programme, 4)) as web, watching(web.url) as channel:
        channel.until(lambda: channel.scenes == [320, 160, 320])
        assert channel.health.reconnects == 0


def is_bound(port):
    """A datagram that nothing takes is refused at once, on loopback."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("127.0.0.1", port))
        probe.send(NULL_PACKET)
        return not probe.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)


def test_an_advert_of_another_service_and_codec_over_udp(processes, tmp_path):
    programme = transport_stream(tmp_path, "rabbit", seconds=1)
    port = free_port()
    advert = transport_stream(tmp_path, "car", *SMALL, *OTHER_SERVICE, "-c:v", "mpeg2video", seconds=1)
    with watching(f"udp://127.0.0.1:{port}") as channel, socket.socket(type=socket.SOCK_DGRAM) as sender:
        eventually(lambda: is_bound(port))
        for part in (programme, advert, programme):
            for at in range(0, len(part), 1316):
                sender.sendto(part[at : at + 1316], ("127.0.0.1", port))
                time.sleep(1316 / len(part))
        channel.until(lambda: channel.scenes == [320, 160, 320])
        assert channel.health.reconnects == 0


def test_a_programme_that_ffmpeg_loses_for_good_is_picked_up_again(tmp_path):
    first = [transport_stream(tmp_path, "rabbit", seconds=1)]
    later = transport_stream(tmp_path, "car", *SMALL, *OTHER_SERVICE, seconds=1)

    def respond(request):
        reply(request, first.pop() if first else b"")
        for _ in range(150):
            request.wfile.write(later)
            time.sleep(0.2)

    with WebServer(respond) as web, watching(web.url) as channel:
        channel.until(lambda: channel.scenes == [320, 160])
        assert channel.health.reconnects == 1


def test_rtmp_without_a_publisher(processes, tmp_path):
    with watching(MediaServer(processes, tmp_path).rtmp("live/nobody")) as channel:
        assert channel.until(lambda: channel.health.error) == NO_PUBLISHER


def test_a_stream_that_waits_for_its_first_look_says_so(engine):
    engine.add_stream("waiting")
    unheard = engine._registry.named("waiting").health
    eventually(lambda: engine._registry.named("waiting").health is not unheard)  # the worker's own first word
    key = engine._registry.named("waiting").assignment.key
    engine._registry.apply(Report(0, health={key: StreamHealth(StreamState.LIVE)}))
    assert "waits for its first look" in await_error(engine, "waiting")


def test_crashes_count_less_as_they_age():
    penalty = Penalty()
    seconds = []
    for well_for in (0, 1, 1, 1, 1, 1, 30 * 86_400, 30 * 86_400):
        penalty = penalty.after_crash(penalty.until + well_for)
        seconds.append(round(penalty.seconds, -1) or penalty.seconds)
    assert seconds == [2, 20, 200, 2000, *[LONGEST_SET_ASIDE_SECONDS] * 2, *[SET_ASIDE_SECONDS] * 2]


@pytest.mark.parametrize(
    ("encoding", "tag"),
    [("-c:v libx264 -bf 2", b"avc1"), ("-c:v libx265 -x265-params log-level=none:open-gop=0", b"hvc1")],
)
def test_segments_join_into_a_clip_with_every_frame(tmp_path, monkeypatch, encoding, tag):
    monkeypatch.setattr(packet_buffer, "SHORTEST_GROUP_SECONDS", 0)
    ffmpeg("-i", CLIPS["car"], "-t", 3, "-r", 25, "-g", 10, *encoding.split(), tmp_path / "a.ts")
    with watching(tmp_path / "a.ts") as file:
        file.until(lambda: len(file.reader.packet_buffer.after(-1)[1]) > 45)
        *whole, _ = remux.segments(file.reader.packet_buffer, 0, time.monotonic(), 0)
    clip = remux.joined([segment.content for segment in whole], [segment.seconds for segment in whole])
    with av.open(io.BytesIO(clip)) as video:
        times = [frame.time for frame in video.decode(video=0)]
    assert len(whole) > 2 and tag in clip and np.diff(times) == pytest.approx(0.04, abs=0.005)
    assert len(times) == round(25 * sum(segment.seconds for segment in whole))


def test_h265_clips_keep_parameters_that_change_within_the_stream(tmp_path):
    h265 = ["-c:v", "libx265", "-x265-params", "log-level=none", "-tune", "zerolatency"]
    parts = [transport_stream(tmp_path, "car", *h265, *size, seconds=1) for size in ([], SMALL, SMALL)]
    (tmp_path / "resized.ts").write_bytes(b"".join(parts))
    with watching(tmp_path / "resized.ts") as file:
        file.until(lambda: len(file.reader.packet_buffer.after(-1).packets) > 40)
        (segment, *_) = remux.segments(file.reader.packet_buffer, 0, time.monotonic(), 0)
    with av.open(io.BytesIO(remux.joined([segment.content], [segment.seconds]))) as video:
        assert [frame.width for frame in video.decode(video=0)][20:30] == [320] * 5 + [160] * 5


def test_a_clip_takes_only_its_share_of_a_segment_and_outlasts_a_change_of_format(tmp_path):
    advert = transport_stream(tmp_path, "car", *SMALL, "-c:v", "mpeg2video", seconds=1)
    (tmp_path / "spliced.ts").write_bytes(transport_stream(tmp_path, "rabbit", seconds=1) + advert)
    with watching(tmp_path / "spliced.ts") as file:
        file.until(lambda: file.scenes == [320, 160])
        programme, later, *_ = remux.segments(file.reader.packet_buffer, 0, time.monotonic(), 0)
    with av.open(io.BytesIO(remux.joined([programme.content] * 2, [0.4, 0.2]))) as video:
        assert [frame.width for frame in video.decode(video=0)] == [320] * 15 and later.format != programme.format
