"""The words of a stream's own captions: CEA-608 in its video, or WebVTT beside it."""

import math

from streamseek.analysers.text.base import Programme, TextAnalyser, Words
from streamseek.analysers.text.cea608 import FIELDS, Cea608
from streamseek.config.choices import SpeechModel

GATHER_SECONDS = 1.2  # for which words wait for more. Longer stores fewer passages, and finds them later
PAUSE_SECONDS = 0.6  # after which a word counts as whole
REPEAT_SECONDS = 1.5  # the same caption again, after this long, has been said again
SECONDS_A_CHARACTER = 0.06  # of reading, for a caption that comes all at once
LONGEST_SECONDS = 10.0
CUES_LEAD_SECONDS = 60.0  # for which a stream that has WebVTT is not also read for CEA-608, which would repeat it


class CaptionAnalyser(TextAnalyser):
    name = "captions"
    title = "Captions"
    turn_seconds = 0.4

    def __init__(self, programme: Programme, speech_model: SpeechModel) -> None:
        super().__init__(programme, speech_model)
        self._cea608 = Cea608()
        self._number = -1
        self._tracks: dict[int, CaptionTrack] = {}
        self._cue_at = -math.inf

    def read(self, now: float, is_last: bool = False) -> list[Words]:
        buffer = self.programme.packets
        while buffer.cues:
            cue = buffer.cues.popleft()
            self._cue_at = now
            self._track(len(FIELDS) + cue.track).show(cue.text, cue.arrival, cue.seconds)
        packets = [packet for group in buffer.newer_than(self._number) for packet in group.packets]
        self._number = packets[-1].number if packets else self._number
        for screen in self._cea608.screens(packets, is_last):
            if now > self._cue_at + CUES_LEAD_SECONDS:
                self._track(screen.field).show(screen.text, screen.arrival)
        return [words for track in self._tracks.values() for words in track.take(math.inf if is_last else now)]

    def _track(self, number: int) -> CaptionTrack:
        return self._tracks.setdefault(number, CaptionTrack(number))


class CaptionTrack:
    """Captions grow letter by letter and scroll. This gives each word once."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._shown = ""
        self._shown_at = -math.inf
        self._finished: list[Words] = []
        self._pending = ""
        self._start = self._end = 0.0  # of what is pending

    def show(self, text: str, arrival: float, seconds: float | None = None) -> None:
        """With `seconds`, it is a whole caption that stays for so long."""
        is_repeat = text == self._shown and arrival > self._shown_at + REPEAT_SECONDS
        added = _added([] if is_repeat else _rows(self._shown), _rows(text))
        self._finish_if_due(arrival)
        self._shown = text
        self._shown_at = arrival
        if added.strip():
            self._start = self._start if self._pending.strip() else arrival
            self._end = arrival + min(seconds or len(added) * SECONDS_A_CHARACTER, LONGEST_SECONDS)
        self._pending += added
        if seconds is not None:
            self._finish(len(self._pending))

    def take(self, now: float) -> list[Words]:
        self._finish_if_due(now)
        finished, self._finished = self._finished, []
        return finished

    def _finish_if_due(self, now: float) -> None:
        """Live captioners pause within a word too, so one that nothing follows waits longer."""
        is_whole = not self._pending[-1:].isalnum() or now > self._shown_at + 2 * PAUSE_SECONDS
        if is_whole and now > self._shown_at + PAUSE_SECONDS:
            self._finish(len(self._pending))
        elif now > self._start + GATHER_SECONDS:
            self._finish(self._pending.rfind(" ") + 1)

    def _finish(self, length: int) -> None:
        text, self._pending = self._pending[:length], self._pending[length:]
        if text.strip():
            self._finished.append(Words(text, self._start, self._end, self._number))
            self._start = self._shown_at


def _rows(text: str) -> list[str]:
    return [row.lstrip() for row in text.splitlines() if row.strip()]


def _added(before: list[str], now: list[str]) -> str:
    """The rows that stay have moved up, and the last of them may have grown."""
    for kept in range(min(len(before), len(now)), 0, -1):
        *whole, last = before[-kept:]
        if whole == now[: kept - 1] and now[kept - 1].startswith(last):
            return " ".join([now[kept - 1].removeprefix(last), *now[kept:]])
    return " ".join(["", *now])
