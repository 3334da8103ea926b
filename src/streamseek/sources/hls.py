"""HLS, followed here and handed to FFmpeg as plain bytes.

Left to itself FFmpeg fetches every rendition, keeps the first initialisation section for ever, and verifies the
certificate of the first playlist only.
"""

import time
from collections.abc import Callable, Collection, Iterator

import av
import httpx

from streamseek.errors import InvalidInput
from streamseek.sources.attempt import Attempt
from streamseek.sources.connection import Labelled, Parts
from streamseek.sources.failures import NOT_VIDEO
from streamseek.sources.hls_segments import SegmentFetcher
from streamseek.sources.playlists import Playlist, Rendition, Segment, is_hls, parse_playlist
from streamseek.sources.web import WebClient

MAX_PLAYLIST_BYTES = 8_000_000
MOST_RENDITIONS = 8
# So many missing segments in a row mean that a rendition is dead: one that has played, and one that has not.
MOST_MISSING, MOST_MISSING_AT_FIRST = 6, 3
MOST_BEHIND = 3  # segments from the live edge, beyond which playback jumps there
ADVERT = "An advert is playing, and is left out."
FAILURES = (InvalidInput, httpx.HTTPError, httpx.InvalidURL, TimeoutError, av.FFmpegError)

Adverts = Callable[[Playlist], Collection[int]]  # the numbers of the segments to leave out


class Hls:
    """Plays the best rendition that works, from the live edge."""

    def __init__(self, web: WebClient, first: Playlist, attempt: Attempt, adverts: Adverts | None = None) -> None:
        self.pause: str | None = None
        self._web, self._attempt, self._adverts = web, attempt, adverts
        self._fetcher = SegmentFetcher(web)
        renditions = sorted(first.renditions, key=Rendition.cost)[:MOST_RENDITIONS]
        self._playlists = self._loaded(renditions) if renditions else iter([first])
        self._has_choice = len(renditions) > 1
        self.playlist = next(self._playlists)

    def silence_seconds(self) -> float:
        return max(2 * self.playlist.segment_seconds, 2)

    def parts(self, demux: Callable[[Iterator[Labelled]], Parts]) -> Parts:
        while True:
            try:
                return (yield from demux(self._chunks()))
            except FAILURES as failure:
                try:
                    self.playlist = next(self._playlists)
                except (StopIteration, *FAILURES):
                    raise failure from None

    def _loaded(self, renditions: list[Rendition]) -> Iterator[Playlist]:
        failures = []
        for rendition in renditions:
            try:
                playlist = self._load(rendition.url)
            except FAILURES as failure:
                failures.append(failure)
            else:
                yield playlist
        if failures:
            raise failures[0]

    def _load(self, url: str) -> Playlist:
        final_url, content = self._web.download(url, MAX_PLAYLIST_BYTES)
        if not is_hls(text := content.decode("utf-8-sig", "replace")):
            raise InvalidInput(NOT_VIDEO)
        return parse_playlist(final_url, text)

    def _chunks(self) -> Iterator[Labelled]:
        run, before = 0, None
        failures: list[Exception] = []
        for segment, is_advert in self._segments():
            self.pause = ADVERT if is_advert else None
            content = b""
            try:
                if not (is_advert or segment.is_gap):
                    starts = not before or segment.follows_break or not _continues(before, segment)
                    content, failures = self._fetcher.content(segment, with_init=starts), []
                    run += starts
            except FAILURES as failure:
                failures.append(failure)
                if len(failures) >= (MOST_MISSING if run else 1 if self._has_choice else MOST_MISSING_AT_FIRST):
                    raise
            self._attempt.hints.last_segment = segment.number
            run += bool(before and not content)  # so that the pictures before a hole come out now
            before = segment if content else None
            yield run, content
        if failures and not run:
            raise failures[0]

    def _segments(self) -> Iterator[tuple[Segment, bool]]:
        """Each segment in its turn, and whether it is an advert. Raises once the playlist has stopped growing."""
        wanted = self._first_number()
        grew_at = time.monotonic()
        while True:
            wanted_before = wanted
            playlist = self.playlist
            adverts = self._adverts(playlist) if self._adverts else ()
            if playlist.segments and not playlist.is_finished:
                newest = playlist.segments[-1].number
                if wanted is None or abs(newest - wanted) > MOST_BEHIND:  # far behind, or the numbers began again
                    wanted = newest
            for segment in playlist.segments:
                if wanted is None or segment.number >= wanted:
                    yield segment, segment.number in adverts
                    wanted, grew_at = segment.number + 1, time.monotonic()
            if playlist.is_finished:
                return
            if self._attempt.stopped.wait(playlist.segment_seconds / 4 if wanted == wanted_before else 0):
                return
            self._reload(is_last_chance=time.monotonic() - grew_at > self.silence_seconds(), wanted=wanted)

    def _reload(self, is_last_chance: bool, wanted: int | None) -> None:
        try:
            self.playlist = self._load(self.playlist.url)
        except FAILURES:
            if is_last_chance:
                raise
        newest = self.playlist.segments[-1].number if self.playlist.segments else None
        if is_last_chance and not self.playlist.is_finished and (newest is None or newest < (wanted or 0)):
            raise TimeoutError

    def _first_number(self) -> int | None:
        """The newest segment, unless it has been played already."""
        segments, played = self.playlist.segments, self._attempt.hints.last_segment
        if segments and not self.playlist.is_finished and segments[-1].number == played:
            return segments[-1].number + 1
        return None


def _continues(before: Segment, segment: Segment) -> bool:
    """An initialisation section's query may be a token that changes with every reload."""
    sections = [each.init and (each.init.uri.partition("?")[0], each.init.span) for each in (before, segment)]
    return segment.number == before.number + 1 and sections[0] == sections[1]
