"""The words that are written in the picture, read only where they have changed."""

import itertools
import math
import secrets
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from streamseek.analysers.text.base import Programme, TextAnalyser, Words
from streamseek.analysers.text.layout import around, blocks_of, covered_share
from streamseek.config.choices import SpeechModel
from streamseek.ingest.pictures import WHOLE, Box, crop
from streamseek.models.ocr import SEARCHED_SIDE, ocr

READ_SIDE = 1280  # of the picture that lines are cut from
# Text is a crowd of sharp edges that stay where they are. All sizes are in pixels of the searched picture.
EDGE_LEVELS = 48
CELL = (12, 48)  # its height and width
CROWDED = 0.08  # the share of a cell that new edges fill where text has probably come
SPARSE = 0.04  # and where it may have, if it is large or moves
MARGIN = 36  # above and below such cells, that is searched with them
CHANGED = 0.3  # the share of a character's edges that are gone once it is another
SOONEST_SECONDS = 1.0  # between searches for text
LATEST_SECONDS = 5.0  # while the picture changes, for text that is large or moves
MOST_NEW_LINES = 8  # that are read in a turn, largest first, so that a page of print holds up no other stream
SHORTEST_TEXT = 2
REPORT_SECONDS = 3.0  # between reports that a block is still there
UNSEEN_SECONDS = 10.0  # after a longer outage, nothing says that it was there meanwhile
RENEWAL_SECONDS = 60.0  # after which it becomes a new passage, so that none reaches far back


@dataclass(eq=False)
class Line:
    box: Box
    edges: np.ndarray
    text: str | None = None  # empty if it is not legible


class ScreenAnalyser(TextAnalyser):
    name = "screen"
    title = "Text on screen"
    packages = ("rapidocr",)
    needs_pictures = True
    niceness = 9

    def __init__(self, programme: Programme, speech_model: SpeechModel) -> None:
        super().__init__(programme, speech_model)
        self._ocr = ocr()
        self._lines: list[Line] = []
        self._edges = self._searched_edges = np.zeros((0, 0), bool)
        self._searched_at = -math.inf
        self._swept_at = -math.inf  # when the whole picture was last searched
        self._blocks: dict[str, tuple[Words, float]] = {}  # by text, with the time of its last report
        self._tracks = itertools.count(secrets.randbits(48))

    def read(self, now: float, is_last: bool = False) -> list[Words]:
        if not (picture := self.programme.picture(READ_SIDE)):
            return []
        edges = _edges_of(picture)
        if edges.shape != self._edges.shape:
            self._lines = []
            self._edges = edges
            self._searched_edges = np.zeros_like(edges)
        for line in [line for line in self._lines if _has_changed(line.edges, _cut(edges, line.box))]:
            self._lines.remove(line)
            if line.text:  # what took its place may differ in a few letters only
                _cut(self._searched_edges, line.box)[:] = False
        if band := self._band_to_search(edges, now):
            self._search(picture, edges, band)
        self._edges = edges
        unread = sorted((line for line in self._lines if line.text is None), key=lambda line: line.box[1] - line.box[3])
        for line in unread[:MOST_NEW_LINES]:
            line.text = self._ocr.read_line(crop(picture, line.box))
        return self._news(now, picture.width / picture.height, is_last)

    def _band_to_search(self, edges: np.ndarray, now: float) -> Box | None:
        if now < self._searched_at + SOONEST_SECONDS:
            return None
        new = edges & ~self._searched_edges
        if now >= self._swept_at + LATEST_SECONDS and _crowded_rows(new, SPARSE):
            self._searched_at = self._swept_at = now
            return WHOLE
        if not (rows := _crowded_rows(new & self._edges, CROWDED)):
            return None
        self._searched_at = now
        return 0, max(rows[0] - MARGIN, 0) / len(edges), 1, min((rows[-1] + CELL[0] + MARGIN) / len(edges), 1)

    def _search(self, picture: Image.Image, edges: np.ndarray, band: Box) -> None:
        _cut(self._searched_edges, band)[:] = _cut(edges, band)
        for box in self._ocr.find_lines(picture, band):
            is_known = sum(covered_share(box, line.box) for line in self._lines) > 0.7 and not self._is_longer(box)
            if not is_known and _cut(edges, box).size:
                self._lines = [line for line in self._lines if covered_share(line.box, box) < 0.6]
                self._lines.append(Line(box, _cut(edges, box).copy()))

    def _is_longer(self, box: Box) -> bool:
        """By more than a letter, than the known lines that it covers."""
        known = around([line.box for line in self._lines if covered_share(box, line.box) > 0])
        letter = (box[3] - box[1]) * self._edges.shape[0] / self._edges.shape[1]
        return max(known[0] - box[0], box[2] - known[2]) > letter

    def _news(self, now: float, aspect: float, is_last: bool) -> list[Words]:
        lines = [line for line in self._lines if line.text]
        before = {text: each for text, each in self._blocks.items() if each[0].end > now - UNSEEN_SECONDS}
        self._blocks = {}
        news = []
        for block in blocks_of([line.box for line in lines], aspect):
            text = " ".join(lines[at].text or "" for at in block)
            if sum(map(str.isalnum, text)) < SHORTEST_TEXT or text in self._blocks:
                continue
            words, reported_at = before.pop(text, (None, -math.inf))
            if words and now > words.start + RENEWAL_SECONDS:
                news.append(replace(words, end=now))
                words, reported_at = None, -math.inf
            words = words or Words(text, now, now, next(self._tracks), around([lines[at].box for at in block]))
            words = replace(words, end=now)
            if is_last or now >= reported_at + REPORT_SECONDS:
                news.append(words)
                reported_at = now
            self._blocks[text] = words, reported_at
        return news + [replace(words, end=words.end + self.turn_seconds) for words, _ in before.values()]


def _edges_of(picture: Image.Image) -> np.ndarray:
    grey = picture.convert("L")
    grey.thumbnail((SEARCHED_SIDE, SEARCHED_SIDE), Image.Resampling.BOX)
    levels = np.pad(np.asarray(grey).astype(np.int16), ((0, 0), (1, 1)), "edge")
    return np.abs(levels[:, 2:] - levels[:, :-2]) > EDGE_LEVELS


def _cut(edges: np.ndarray, box: Box) -> np.ndarray:
    height, width = edges.shape
    return edges[round(box[1] * height) : round(box[3] * height), round(box[0] * width) : round(box[2] * width)]


def _has_changed(before: np.ndarray, now: np.ndarray) -> bool:
    """Whether any one character has lost its edges. New ones alone may be of what moves behind the text."""
    letter = np.ones(max(len(before) // 2, 1))
    held = np.convolve(before.sum(axis=0), letter)
    gone = np.convolve((before & ~now).sum(axis=0), letter)
    return bool((gone > CHANGED * np.maximum(held, held.mean())).any() or not before.any())


def _crowded_rows(edges: np.ndarray, share: float) -> list[int]:
    """The top of each row of cells that has such a cell."""
    height, width = CELL
    rows, columns = edges.shape[0] // height, edges.shape[1] // width
    cells = edges[: rows * height, : columns * width].reshape(rows, height, columns, width)
    most = cells.sum(axis=(1, 3)).max(axis=1, initial=0)
    return (np.flatnonzero(most >= share * height * width) * height).tolist()
