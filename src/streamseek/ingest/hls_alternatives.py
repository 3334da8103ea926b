"""HLS sound and subtitles that have playlists of their own, brought into step with the video."""

import contextlib
import functools
import html
import io
import itertools
import re
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import av

from streamseek.ingest.attempt import Attempt
from streamseek.ingest.connection import ChunkFile, Labelled
from streamseek.ingest.hls import Hls, load_playlist
from streamseek.ingest.network import open_bytes
from streamseek.ingest.packet_buffer import PacketBuffer, SoundFormat, sound_format
from streamseek.ingest.playlists import Playlist, Rendition
from streamseek.ingest.remux import TICKS_A_SECOND
from streamseek.ingest.web import WebClient

MOST_SUBTITLES = 4  # languages
MOST_WAITING = 2000  # packets or cues, after which a recording's are not fetched until the video has caught up
RETRY_SECONDS = 5.0
UNRELATED_SECONDS = 60.0  # what is further from live video is on another clock
CLOCK_SECONDS = 2**33 / TICKS_A_SECOND  # after which MPEG's timestamps start again
TIMESTAMP_MAP = re.compile(rb"X-TIMESTAMP-MAP=.{0,100}")
PACKED_TIMESTAMP = re.compile(rb"com\.apple\.streaming\.transportStreamTimestamp\0(.{8})", re.DOTALL)


class Timed(NamedTuple):
    timestamp: float
    record: Callable[[PacketBuffer, float], None]  # given how far it is ahead of the video
    counts_from_start: bool = False  # of the video, since nothing ties it to the video's timestamps


Parser = Callable[[Iterator[Labelled]], Iterator[Timed]]


class Alternatives:
    """Those of the rendition that is tried first. Their troubles never disturb the video."""

    def __init__(self, web: WebClient, master: Playlist, with_sound: bool, timeout_seconds: float) -> None:
        self._closed = threading.Event()
        self._first_timestamp: float | None = None
        groups = min(master.renditions, key=Rendition.cost).groups if master.renditions else ()
        own = sorted((each for each in master.alternatives if each.group in groups), key=lambda a: not a.is_default)
        sounds = [each.url for each in own if each.group[0] == "AUDIO" and with_sound][:1]
        subtitles = [each.url for each in own if each.group[0] == "SUBTITLES"][:MOST_SUBTITLES]
        parsers: list[tuple[str | None, Parser]] = [(url, _sound) for url in sounds]
        parsers += [(url, functools.partial(_cues, track)) for track, url in enumerate(subtitles)]
        self._tracks = [
            Track(web, url, parse, Attempt(timeout_seconds, stopped=self._closed)) for url, parse in parsers if url
        ]

    def catch_up(self, timestamp: float, packet_buffer: PacketBuffer) -> None:
        """With the video packet that has this timestamp."""
        self._first_timestamp = timestamp if self._first_timestamp is None else self._first_timestamp
        for track in self._tracks:
            while track.waiting:
                item = track.waiting[0]
                start = self._first_timestamp if item.counts_from_start and track.is_recording else 0
                lead = (start + item.timestamp - timestamp + CLOCK_SECONDS / 2) % CLOCK_SECONDS - CLOCK_SECONDS / 2
                if abs(lead) > UNRELATED_SECONDS and not track.is_recording:
                    lead = 0
                elif lead > 0:
                    break
                track.waiting.popleft().record(packet_buffer, lead)

    def close(self) -> None:
        self._closed.set()


class Track:
    def __init__(self, web: WebClient, url: str, parse: Parser, attempt: Attempt) -> None:
        self.waiting: deque[Timed] = deque()
        self.is_recording = False
        threading.Thread(target=self._run, args=(web, url, parse, attempt), name="alternative", daemon=True).start()

    def _run(self, web: WebClient, url: str, parse: Parser, attempt: Attempt) -> None:
        while not attempt.stopped.is_set():
            with contextlib.suppress(Exception):
                hls = Hls(web, load_playlist(web, url), attempt)
                self.is_recording = hls.playlist.is_finished
                for item in parse(hls.chunks()):
                    self.waiting.append(item)
                    while len(self.waiting) > MOST_WAITING and not attempt.stopped.wait(1):
                        pass
                    if attempt.stopped.is_set():
                        return
            if self.is_recording:
                return
            attempt.stopped.wait(RETRY_SECONDS)


def _sound(chunks: Iterator[Labelled]) -> Iterator[Timed]:
    for _, run in itertools.groupby((chunk for chunk in chunks if chunk[1]), lambda chunk: chunk[0]):
        contents = (content for _, content in run)
        first = next(contents)
        # Bare AAC or MP3 has no timestamps, so a tag gives the first.
        packed = PACKED_TIMESTAMP.search(first[:1000]) if first.startswith(b"ID3") else None
        start = int.from_bytes(packed[1]) / TICKS_A_SECOND if packed else 0
        with open_bytes(None, ChunkFile(itertools.chain([first], contents))) as container:
            stream = container.streams.audio[0]
            own = sound_format(stream)
            for packet in container.demux(stream):
                if own and packet.size and packet.pts is not None:
                    record = functools.partial(_record_sound, own, bytes(packet))
                    yield Timed(start + float(packet.pts * packet.time_base), record)


def _cues(track: int, chunks: Iterator[Labelled]) -> Iterator[Timed]:
    """A cue that outlasts its segment is repeated in the next."""
    before: dict[tuple[float, str], float] = {}
    for _, content in chunks:
        offset = _offset_seconds(content)
        cues = {(round(start + (offset or 0), 2), text): seconds for start, seconds, text in _webvtt(content)}
        for (timestamp, text), seconds in cues.items():
            if (timestamp, text) not in before:
                yield Timed(timestamp, functools.partial(_record_cue, track, text, seconds), offset is None)
        before = cues


def _webvtt(content: bytes) -> Iterator[tuple[float, float, str]]:
    """Each cue's start, length and plain text."""
    options = {"protocol_whitelist": "none"}
    with contextlib.suppress(av.FFmpegError), av.open(io.BytesIO(content), "r", "webvtt", options) as container:
        for packet in container.demux():
            if packet.size and packet.pts is not None:
                text = html.unescape(re.sub(r"<[^<>]*>", "", bytes(packet).decode(errors="replace")))
                yield float(packet.pts * packet.time_base), float((packet.duration or 0) * packet.time_base), text


def _offset_seconds(content: bytes) -> float | None:
    """From a WebVTT file's own times to the video's timestamps."""
    line = found[0] if (found := TIMESTAMP_MAP.search(content)) else b""
    ticks = re.search(rb"MPEGTS:(\d+)", line)
    local = re.search(rb"LOCAL:(?:(\d+):)?(\d+):(\d+\.\d+)", line)
    if not (ticks and local):
        return None
    return int(ticks[1]) / TICKS_A_SECOND - 3600 * int(local[1] or 0) - 60 * int(local[2]) - float(local[3])


def _record_sound(own: SoundFormat, data: bytes, packet_buffer: PacketBuffer, lead: float) -> None:
    packet_buffer.record_separate_sound(own, data, lead)


def _record_cue(track: int, text: str, seconds: float, packet_buffer: PacketBuffer, lead: float) -> None:
    packet_buffer.record_cue(track, text, seconds, lead)
