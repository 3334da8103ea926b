"""Excerpts of unlike streams as one programme, played by ffmpeg."""

import subprocess

import numpy as np
from support import ffmpeg
from support.channels import BEEPS, FLASH, offsets_in, recording_options

from streamseek.files.words import played_into
from streamseek.ingest import h264
from streamseek.ingest.packet_buffer import PacketBuffer
from streamseek.ingest.relay import Relay
from streamseek.search.channel.segments import SegmentMuxer

STREAMS = {
    "b-frames.mp4": ("320x180", 44_100, "-bf 3"),
    "broadcast.ts": ("256x144", 48_000, "-c:v mpeg2video -bf 2 -c:a ac3 -ac 6"),
    "camera.mov": ("176x144", 8000, "-bf 0 -c:a pcm_alaw"),
    "h265.mp4": ("192x108", 32_000, "-c:v libx265 -x265-params log-level=none"),
}


def relay_of(path):
    size, rate, options = STREAMS[path.name]
    inputs = "-f", "lavfi", "-i", f"testsrc2=s={size}:r=25,{FLASH}", "-f", "lavfi", "-i", BEEPS.format(rate)
    ffmpeg(
        *inputs, "-ss", 0.48, "-t", 5, "-g", 50, "-sc_threshold", 10**9 * (path.suffix == ".ts"), *options.split(), path
    )
    packets = PacketBuffer()
    list(played_into(packets, path))
    return Relay(packets)


def test_sound_keeps_step_through_switches_of_size_and_codec(tmp_path, monkeypatch):
    monkeypatch.setattr(h264, "MOST_LATE_SECONDS", float("inf"))
    muxer = SegmentMuxer()
    excerpts = [relay.more(0.5) for name in STREAMS for relay in [relay_of(tmp_path / name)] * 2]
    assert [excerpt.follows_break for excerpt in excerpts] == [True, False] * len(STREAMS)
    (tmp_path / "channel.ts").write_bytes(b"".join(map(muxer.segment, excerpts)))
    command = ["ffmpeg", "-v", "warning", "-i", tmp_path / "channel.ts", *recording_options(tmp_path / "played.mkv")]
    assert subprocess.run([*map(str, command)], capture_output=True, text=True).stderr == ""
    offsets = offsets_in(tmp_path / "played.mkv")
    assert len(offsets) >= 14 and np.abs(offsets).max() < 0.02


def test_a_machine_too_slow_to_convert_holds_keyframes_and_keeps_the_sound(tmp_path, monkeypatch):
    monkeypatch.setattr(h264, "MOST_LATE_SECONDS", -1)
    relay = relay_of(tmp_path / "h265.mp4")
    for excerpt in (relay.more(0.5), relay.more(0.5)):
        assert len(excerpt.frames) > 40 and excerpt.frames[0].is_keyframe and excerpt.sound.max() > 0.2
