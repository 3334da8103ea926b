"""Short programmes with known words. `speech.opus` is Piper's LJ Speech voice saying `SPOKEN`."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from support import CLIPS, ffmpeg, first_picture, still
from support.captions import add_captions

SPEECH = Path(__file__).with_name("speech.opus")
SPOKEN = "Police have asked everyone to leave the village before the river rises."
TONES = "aevalsrc='0.2*(sin(2*PI*262*t)+sin(2*PI*(330+62*floor(mod(2*t,4)))*t))*(1-mod(2*t,1))'"
FLICKER = "eq=brightness=0.015*sin(PI*t):eval=frame"


def programme(path, clip="car", seconds=4, sound=None, captions=None):
    """A still of a sample clip as MPEG-TS with frames out of order. `sound` is a file, or one of FFmpeg's sources."""
    heard = [] if sound is None else ["-i", sound] if isinstance(sound, Path) else ["-f", "lavfi", "-i", sound]
    maps = ["-map", "0:v", *(["-map", "1:a", "-af", "apad", "-c:a", "aac"] if sound else [])]
    video = "-vf", f"scale=320:180,{still(seconds, fps=20)},{FLICKER}", "-c:v", "libx264", "-g", 20, "-bf", 2
    plain = path.with_name(f"plain-{path.name}") if captions else path
    ffmpeg("-i", CLIPS[clip], *heard, *maps, *video, "-t", seconds, plain)
    return add_captions(plain, path, captions) if captions else path


def with_headline(text, clip="street"):
    picture = Image.fromarray(first_picture(clip)).resize((640, 360))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 280, 640, 350), "white")
    pen.text((20, 285), text, "black", ImageFont.load_default(24))
    return picture
