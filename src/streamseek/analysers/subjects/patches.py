"""Connected patches of marked cells. The libraries that label them would each add 20 to 140 MB to the install."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Patch:
    window: Window  # rows and columns, with a margin of one cell
    cells: np.ndarray  # which of the window's belong to it


def without_specks(marked: np.ndarray) -> np.ndarray:
    """Rain and noise are thinner than two cells."""
    corners = marked[:-1, :-1] & marked[1:, :-1] & marked[:-1, 1:] & marked[1:, 1:]
    return _spread(np.pad(corners, 1), 2)


def patches_of(marked: np.ndarray, fewest_cells: int) -> list[Patch]:
    """Cells with a gap of up to two between them are joined."""
    grown = _spread(np.pad(marked, 1), 3)
    rows, columns = np.nonzero(np.diff(grown, axis=1, prepend=False, append=False))
    runs = list(zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist()))
    found = []
    for own in _connected(runs):
        top, left, _ = np.min(own, axis=0).tolist()
        bottom, _, right = np.max(own, axis=0).tolist()
        cells = np.zeros((bottom + 1 - top, right - left), bool)
        for row, start, end in own:
            cells[row - top, start - left : end - left] = marked[row, start:end]
        if np.count_nonzero(cells) >= fewest_cells:
            found.append(Patch((slice(top, bottom + 1), slice(left, right)), cells))
    return found


def _spread(padded: np.ndarray, side: int) -> np.ndarray:
    """Whether any cell is marked, in each square of this side."""
    for _ in range(side - 1):
        padded = padded[1:] | padded[:-1]
        padded = padded[:, 1:] | padded[:, :-1]
    return padded


def _connected(runs: list[tuple[int, int, int]]) -> list[list[tuple[int, int, int]]]:
    """Union-find over runs of a row, a start and an end, in reading order."""
    parents = list(range(len(runs)))

    def root(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    by_row = defaultdict[int, list[int]](list)
    for at, (row, start, end) in enumerate(runs):
        by_row[row].append(at)
        for above in by_row[row - 1]:
            if runs[above][1] < end and start < runs[above][2]:
                parents[root(above)] = root(at)
    groups = defaultdict(list)
    for at, run in enumerate(runs):
        groups[root(at)].append(run)
    return list(groups.values())
