"""Whether a stream can be heard."""

import math

from streamseek.ingest.health import Sound
from streamseek.ingest.packet_buffer import PacketBuffer
from streamseek.ingest.sound import SoundDecoder

SILENT_LEVEL = 10 ** (-55 / 20)  # of full scale: above the hiss of a dead line, and below a quiet passage
SILENT_SECONDS = 2.0  # shorter calls a pause for breath silence
RATE = 16_000


class SilenceTracker:
    """For one stream. Sound that has stopped coming is silent too."""

    def __init__(self, packet_buffer: PacketBuffer) -> None:
        self.packet_buffer = packet_buffer
        self._decoder = SoundDecoder(RATE, channels=1)
        self._number = -1
        self._heard_at = -math.inf

    def update(self, now: float) -> Sound | None:
        if not self.packet_buffer.has_sound:
            return None
        if self._number < 0:
            self._heard_at = now
        if packets := self.packet_buffer.sound_after(self._number):
            self._number = packets[-1].number
        # One loud packet settles it, so little is decoded. The first is mixed with what the decoder still held.
        for at, packet in enumerate(packets):
            samples = self._decoder.decode(packet)
            if samples.size and samples.std() > SILENT_LEVEL and (at or len(packets) == 1):
                self._heard_at = now
                break
        return "silent" if now - self._heard_at >= SILENT_SECONDS else "audible"
