"""When words were said: quotes that follow closely on each other are one mention."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from streamseek.common.errors import TooLarge
from streamseek.common.limits import MAX_QUOTES
from streamseek.history.moments import Moment
from streamseek.search.words.transcript import Quote

JOINING_SECONDS = 2.0  # as between the caption and the speech of one sentence


@dataclass
class Mention:
    start: float
    end: float
    quote: Quote  # its first


def mentions_of(quotes: Iterable[Quote], hold_seconds: float = 0.0) -> list[Mention]:
    """Of one stream, in order of time. Each goes on for `hold_seconds` after its words."""
    mentions: list[Mention] = []
    for quote in sorted(quotes, key=lambda quote: quote.start):
        if not mentions or quote.start > mentions[-1].end + JOINING_SECONDS:
            mentions.append(Mention(quote.start, quote.end, quote))
        mentions[-1].end = max(mentions[-1].end, quote.end + hold_seconds)
    return mentions


def mentions_by_stream(
    quotes: Iterable[tuple[str, Quote]], hold_seconds: float = 0.0, enough: int | None = None
) -> dict[str, list[Mention]]:
    """With `enough`, older quotes are left unread once there are that many mentions."""
    found: dict[str, list[Quote]] = {}
    check_at = enough and 4 * enough
    for count, (stream, quote) in enumerate(quotes, 1):
        if count > MAX_QUOTES:
            raise TooLarge(f"Those words were said more than {MAX_QUOTES:,} times. Choose a shorter time.")
        found.setdefault(stream, []).append(quote)
        if enough and count == check_at:
            if sum(len(mentions_of(own)) for own in found.values()) > 2 * enough:
                break
            check_at = 2 * count
    return {stream: mentions_of(own, hold_seconds) for stream, own in found.items()}


def split_at(mentions: Sequence[Mention], moment: Moment) -> Iterator[tuple[Moment, Mention | None]]:
    """The moment in pieces that each lie in one mention, or in none."""
    start = moment.started_at
    at = bisect.bisect(mentions, start, key=lambda mention: mention.end)
    while at < len(mentions) and (mention := mentions[at]).start <= moment.ended_at:
        if start < mention.start:
            yield moment._replace(started_at=start, ended_at=mention.start), None
        piece = moment._replace(started_at=max(start, mention.start), ended_at=min(mention.end, moment.ended_at))
        yield piece, mention
        start = piece.ended_at
        at += 1
    if start < moment.ended_at:
        yield moment._replace(started_at=start), None
