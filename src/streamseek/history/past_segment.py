"""What a question about the past is answered with."""

from dataclasses import dataclass

from streamseek.ingest.pictures import Box


@dataclass(frozen=True)
class PastSegment:
    stream: str
    zone: str | None
    start: float
    end: float
    score: float
    match: bool
    moment: int | None  # its best; None only for words at a time of which no moment is stored
    has_picture: bool = True  # false once the size cap has taken that moment's
    box: Box | None = None  # of what matched in that moment, in shares of the frame; None for the whole view
    text: str | None = None  # the words around what `says` found
    text_from: str | None = None  # "captions", "speech" or "screen"
    text_at: float | None = None  # when they began


class PastResults(list[PastSegment]):
    """Best first."""

    understood: str = ""
    warnings: tuple[str, ...] = ()
