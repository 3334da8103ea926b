"""CEA-608 captions, taken from the video's packets without decoding a picture."""

import contextlib
import heapq
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import av

from streamseek.ingest.packet_buffer import BufferedPacket
from streamseek.ingest.remux import TICK

MARK = b"GA94\x03"  # ATSC A/53 starts its caption data with this, in H.264, H.265 and MPEG-2 alike
HEADER_BYTES = 2
FIELDS = ("first", "second")  # CC1, and CC3, which often has another language
# A triplet is its field's marker and two characters. Zero with its parity bit is padding.
TRIPLET = re.compile(rb"([\xfc\xfd](?!\x80\x80)..)|...", re.DOTALL)


class Screen(NamedTuple):
    field: int
    text: str  # all its rows
    arrival: float


class Cea608:
    def __init__(self) -> None:
        self._waiting: list[tuple[float, float, bytes]] = []  # a heap, since frames come out of order
        self._decoders: list[Any] = []

    def screens(self, packets: list[BufferedPacket], is_last: bool) -> Iterator[Screen]:
        """What the captions show after each change."""
        for packet in packets:
            if triplets := _triplets_in(packet.data):
                times = packet.decode_time + packet.show_delay, packet.arrival + packet.show_delay
                heapq.heappush(self._waiting, (*times, triplets))
        settled_seconds = float("inf") if is_last else packets[-1].decode_time if packets else 0
        while self._waiting and self._waiting[0][0] <= settled_seconds:
            yield from self._decode(*heapq.heappop(self._waiting))

    def _decode(self, seconds: float, arrival: float, triplets: bytes) -> Iterator[Screen]:
        self._decoders = self._decoders or [*map(_decoder, FIELDS)]
        for field, decoder in enumerate(self._decoders):
            packet = av.Packet(triplets)
            packet.pts = round(seconds / TICK)
            with contextlib.suppress(av.FFmpegError):
                for subtitle in decoder.decode(packet):
                    yield Screen(field, subtitle.dialogue.decode(errors="replace").replace("\\h", " "), arrival)


def _triplets_in(data: bytes) -> bytes:
    found = []
    at = data.find(MARK)
    while 0 <= at < len(data) - len(MARK):
        at += len(MARK)
        count = data[at] & 0x1F
        found += TRIPLET.findall(data, at + HEADER_BYTES, at + HEADER_BYTES + 3 * count)
        at = data.find(MARK, at)
    return b"".join(found)


def _decoder(field: str) -> Any:
    decoder = av.CodecContext.create("cc_dec", "r")
    # Without `real_time` a caption comes out only when the next replaces it.
    decoder.options = {"real_time": "1", "real_time_latency_msec": "0", "data_field": field}
    decoder.pkt_timebase = TICK
    return decoder
