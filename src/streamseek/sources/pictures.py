"""Decoded frames as upright RGB pictures."""

import io

from av import VideoFrame
from av.video.reformatter import VideoReformatter
from PIL import Image


class Scaler:
    """Keeps FFmpeg's scaling tables between frames, so use one for each purpose and thread."""

    def __init__(self, interpolation: str = "BILINEAR") -> None:
        self._reformatter = VideoReformatter()
        self._interpolation = interpolation

    def resized(self, frame: VideoFrame, width: int, height: int) -> Image.Image:
        turn = _turn(frame)
        if turn % 180:
            width, height = height, width
        rgb = self._reformatter.reformat(frame, width, height, "rgb24", interpolation=self._interpolation, threads=1)
        plane = rgb.planes[0]
        picture = Image.frombytes("RGB", (width, height), plane, "raw", "RGB", plane.line_size)  # type: ignore[arg-type]
        return picture.rotate(turn, expand=True) if turn else picture

    def fitted(self, frame: VideoFrame, longest_side: int) -> Image.Image:
        """The frame in its own proportions, never enlarged."""
        width, height = (frame.height, frame.width) if _turn(frame) % 180 else (frame.width, frame.height)
        scale = min(1, longest_side / max(width, height))
        return self.resized(frame, max(1, round(width * scale)), max(1, round(height * scale)))


def jpeg(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=75)
    return buffer.getvalue()


def _turn(frame: VideoFrame) -> int:
    return round(frame.rotation / 90) * 90 % 360
