"""Each source of words, with the real decoders and models."""

import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ffmpeg
from support.broadcasts import SPEECH, SPOKEN, TONES, programme, with_headline
from support.captions import popping, rolling

import streamseek
from streamseek.analysers.text.base import Programme
from streamseek.analysers.text.captions import CaptionTrack
from streamseek.analysers.text.layout import blocks_of
from streamseek.analysers.text.screen import ScreenAnalyser
from streamseek.ingest.packet_buffer import PacketBuffer
from streamseek.models.ocr import Ocr
from streamseek.models.whisper import Whisper


def count_calls(monkeypatch, kind, name):
    calls = []
    method = getattr(kind, name)
    monkeypatch.setattr(kind, name, lambda *arguments: calls.append(name) or method(*arguments))
    return calls


@pytest.mark.parametrize("suffix", [".ts", ".mp4"])
def test_captions_are_read_across_their_rows_and_in_the_order_that_frames_show(tmp_path, suffix):
    codes = rolling("PLEASE LEAVE", "THE VALLEY NOW") + bytes(80) + popping("Roads are shut.", 20)
    ffmpeg(
        "-i", programme(tmp_path / "a.ts", seconds=6, captions=codes), "-c", "copy", video := tmp_path / f"b{suffix}"
    )
    (rolled,) = streamseek.scan(video, says="leave the valley")
    (popped,) = streamseek.scan(video, says="roads are shut")
    assert (rolled.text_from, rolled.match) == ("captions", True) and "PLEASE LEAVE THE VALLEY NOW" in rolled.text
    assert rolled.text_at < 0.5 and popped.text_at == pytest.approx(3.6, abs=0.3)
    assert streamseek.scan(video, says="leave the village") == []


@given(
    st.lists(st.lists(st.text("ab", min_size=1, max_size=5), min_size=1, max_size=4), max_size=6), st.floats(0.01, 0.5)
)
def test_rolling_captions_give_each_word_once_and_whole(lines, seconds_a_letter):
    rows = [" ".join([f"r{at}", *words]) for at, words in enumerate(lines)]
    track = CaptionTrack(0)
    found = []
    now = 0
    for at, row in enumerate(rows):
        for length in range(2, len(row) + 1):
            now += seconds_a_letter
            track.show("\n".join([*rows[max(at - 2, 0) : at], row[:length]]), now)
            found += track.take(now)
    assert " ".join(words.text for words in found + track.take(now + 5)) == " ".join(rows)


def test_speech_is_quoted_with_its_time(tmp_path):
    ffmpeg("-i", SPEECH, "-af", "adelay=8000", late := tmp_path / "late.wav")
    video = programme(tmp_path / "talk.ts", seconds=14, sound=late)
    (found,) = streamseek.scan(video, says="leave the village", text_from="speech")
    assert (found.text, found.text_from) == (SPOKEN, "speech") and found.text_at == pytest.approx(8, abs=0.6)


@pytest.mark.parametrize("sound", [TONES, "anullsrc", "anoisesrc=c=pink:seed=1"], ids=["music", "silence", "noise"])
def test_without_a_voice_nothing_is_transcribed(tmp_path, monkeypatch, sound):
    calls = count_calls(monkeypatch, Whisper, "transcribe")
    video = programme(tmp_path / "a.ts", seconds=8, sound=sound)
    assert streamseek.scan(video, says="you or the", text_from="speech") == calls == []


def test_a_file_without_sound_or_captions_says_so(tmp_path, caplog):
    video = programme(tmp_path / "a.ts", seconds=1)
    with caplog.at_level(logging.WARNING):
        assert streamseek.scan(video, says="anything", text_from="speech") == streamseek.scan(video, says="it") == []
    assert "has no sound" in caplog.messages[0] and "no captions" in caplog.messages[1]


def test_a_headline_is_read_once_and_again_when_a_word_changes(monkeypatch):
    reads = count_calls(monkeypatch, Ocr, "read_line")
    shown = [with_headline("Council approves the\nbridge repairs")]
    analyser = ScreenAnalyser(Programme(PacketBuffer(), lambda side: shown[-1]), "base")
    (first,) = analyser.read(0)
    assert first.text == "Council approves the bridge repairs" and first.box[1] > 0.75
    count = len(reads)
    held = [words for step in range(1, 14) for words in analyser.read(step / 2)]
    assert {(words.text, words.track) for words in held} == {(first.text, first.track)} and len(reads) == count
    shown.append(with_headline("Council approves the\nbridge closure"))
    assert [words.text for now in (7, 7.5, 8) for words in analyser.read(now)].count(
        "Council approves the bridge closure"
    ) == 1
    assert len(reads) == count + 1
    assert [(words.start, words.end) for words in analyser.read(3600)] == [(3600, 3600)]  # after an outage


def test_a_logo_beside_a_headline_is_a_block_of_its_own():
    lines = [(0.16, 0.8, 0.8, 0.88), (0.02, 0.82, 0.14, 0.87), (0.16, 0.88, 0.5, 0.96), (0.52, 0.88, 0.8, 0.96)]
    assert sorted(blocks_of(lines, 16 / 9)) == [[0, 2, 3], [1]]
    level = [(0.16, 0.8, 0.8, 0.88), (0.02, 0.8, 0.14, 0.88), (0.16, 0.88, 0.7, 0.96), (0.02, 0.88, 0.14, 0.96)]
    assert sorted(blocks_of(level, 16 / 9)) == [[0, 2], [1, 3]]


def test_the_words_of_real_broadcasts_are_found_and_an_invented_headline_is_not(footage):
    assert len(streamseek.scan(footage / "tv/captions.ts", says="Question period")) == 2
    assert streamseek.scan(footage / "tv/captions.ts", says="periode de questions")
    (found,) = streamseek.scan(footage / "tv/news.mp4", says="stands firmly with the Cuban people", text_from="screen")
    assert found.text.startswith("PRESIDENT BIDEN") and found.text_at < 3
    assert streamseek.scan(footage / "tv/news.mp4", says="President Biden resigns", text_from="screen") == []
