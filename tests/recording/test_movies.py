"""From packets to segment files, and from those to one MP4."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.recordings import (
    FOLDER,
    H264,
    beeps_in,
    clock_video,
    codecs_in,
    complaints_about,
    movie_of,
    record,
    seconds_shown,
)

from streamseek.recording.room import Room
from streamseek.recording.segment_files import segments_between
from streamseek.recording.tracks import read_tracks

DATE = 1_800_000_000 - 40  # shortly before a full hour


@pytest.fixture(scope="module")
def clock(tmp_path_factory):
    return clock_video(tmp_path_factory.mktemp("clock") / "clock.ts", 70, *H264, "-c:a", "aac")


@pytest.fixture(scope="module")
def root(clock, tmp_path_factory):
    root = tmp_path_factory.mktemp("recordings")
    record(clock, root, DATE)
    return root


def saved(movie, folder):
    (path := folder / "out.mp4").write_bytes(b"".join(movie.chunks()))
    assert path.stat().st_size == movie.size and not complaints_about(path)
    return path


def every(root):
    return list(segments_between(root, FOLDER, 0, 2 * DATE))


def test_segments_follow_each_other_and_only_their_owner_can_read_them(root):
    segments = every(root)
    assert [(each.start - DATE, each.end - DATE) for each in segments] == [
        pytest.approx(span, abs=0.1) for span in [(0, 30), (30, 60), (60, 70)]
    ]
    assert all((root / each.name).stat().st_mode & 0o077 == 0 for each in segments)
    assert codecs_in(root / segments[0].name) == ["h264", "aac"] and not complaints_about(root / segments[0].name)


def test_a_stretch_starts_where_it_is_asked_to_and_its_sound_is_in_step(root, tmp_path):
    movie = movie_of(root, DATE + 23.5, DATE + 66)
    path = saved(movie, tmp_path)
    shown = seconds_shown(path)
    assert movie.seconds == pytest.approx(42.5, abs=0.2) and len(shown) == pytest.approx(42.5 * 25, abs=3)
    assert all(second <= 23.5 + at + 0.05 and 23.5 + at - 0.05 < second + 1 for at, second in shown)
    assert beeps_in(path) == pytest.approx([at - 23.5 for at in range(25, 66, 5)], abs=0.06)


def test_any_range_is_that_part_of_the_whole(root, monkeypatch):
    monkeypatch.setattr("streamseek.recording.movie.READ_BYTES", 20_000)
    movie = movie_of(root, DATE, DATE + 70)
    whole = b"".join(movie.chunks())

    @given(st.integers(0, movie.size), st.integers(0, 50_000))
    def check(start, length):
        assert b"".join(movie.chunks(start, start + length)) == whole[start : start + length]

    check()


def test_a_gap_is_cut_out_and_nothing_is_converted(clock, tmp_path):
    for date in (DATE, DATE + 1000):
        record(clock, tmp_path, date)
    path = saved(movie_of(tmp_path, DATE + 66, DATE + 1008), tmp_path)
    assert list(dict.fromkeys(second for _, second in seconds_shown(path))) == [66, 67, 68, 69, *range(8)]
    assert beeps_in(path)[-1] == pytest.approx(9, abs=0.15)
    assert b"zerolatency" not in path.read_bytes() and b"bframes=0" not in path.read_bytes()


@pytest.mark.parametrize(
    ("name", "options", "stored"),
    [
        ("a.avi", ("-c:v", "mjpeg", "-q:v", 2, "-an"), ["mjpeg"]),
        ("a.ts", ("-c:v", "mpeg2video", "-q:v", 2, "-c:a", "ac3", "-ar", 48000), ["mpeg2video", "ac3"]),
        ("a.ts", ("-c:v", "libx265", "-x265-params", "log-level=none:keyint=50", "-c:a", "aac"), ["hevc", "aac"]),
        ("a.mov", (*H264, "-c:a", "pcm_mulaw", "-ar", 8000), ["h264", "pcm_mulaw"]),
    ],
)
def test_what_browsers_cannot_play_is_stored_as_it_is_and_converted_when_asked_for(name, options, stored, tmp_path):
    record(clock_video(tmp_path / name, 12, *options), tmp_path, DATE)
    for original, codecs in [(True, stored), (False, ["h264", "aac"][: len(stored)])]:
        path = saved(movie_of(tmp_path, DATE + 3.5, DATE + 11.5, original), tmp_path)
        assert codecs_in(path) == codecs
        assert list(dict.fromkeys(second for _, second in seconds_shown(path))) == list(range(3, 12))
        assert len(codecs) == 1 or beeps_in(path) == pytest.approx([1.5, 6.5], abs=0.1)


def test_a_change_of_format_becomes_one_file_of_the_larger_size(tmp_path):
    parts = [("a.mp4", (*H264, "-c:a", "aac"), "96x64"), ("b.avi", ("-c:v", "mjpeg", "-q:v", 2, "-an"), "64x64")]
    parts.append(("c.mp4", (*H264, "-c:a", "aac", "-ar", 44100, "-ac", 2), "160x90"))
    for at, (name, options, size) in enumerate(parts):
        record(clock_video(tmp_path / name, 6, *options, size=size), tmp_path, DATE + 10 * at)
    path = saved(movie_of(tmp_path, DATE + 1, DATE + 30, original=True), tmp_path)
    seconds = [second for _, second in seconds_shown(path)][12::25]
    assert seconds == [1, 2, 3, 4, 5, *range(6), *range(6)]
    assert beeps_in(path) == pytest.approx([4, 11, 16], abs=0.2)


def test_a_file_that_breaks_off_anywhere_gives_the_samples_before_that(root, tmp_path):
    content = (root / every(root)[0].name).read_bytes()
    whole = read_tracks(root / every(root)[0].name)["video"].samples

    @given(st.integers(0, len(content)))
    def check(length):
        (path := tmp_path / "cut.mp4").write_bytes(content[:length])
        video = read_tracks(path).get("video")
        expected = whole[whole["position"] + whole["size"] <= length]
        assert (video.samples.tolist() if video else []) == expected.tolist()

    check()


def test_the_oldest_go_by_age_and_by_size_and_other_files_stay(clock, tmp_path):
    for date in (DATE - 7200, DATE):
        record(clock, tmp_path, date)
    (foreign := tmp_path / "holidays/1/1.mp4").parent.mkdir(parents=True)
    foreign.touch()
    os.utime(foreign, (0, 0))
    room = Room(tmp_path)
    segments = every(tmp_path)
    room.enforce(DATE + 70, DATE - 7200 + 45, 1e9)
    assert every(tmp_path) == segments[1:] and not room.is_cut_short
    room.enforce(DATE + 70, 0, sum(each.bytes for each in segments[-2:]))
    assert every(tmp_path) == segments[-2:] and room.is_cut_short and room.oldest == segments[-2].start
    assert room.used_bytes == sum(each.bytes for each in segments[-2:]) and foreign.exists()
