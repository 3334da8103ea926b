"""Write format-N.db.gz for the current format. Never run it for a format that has been released.

Its pictures and clip are of Big Buck Bunny, (c) Blender Foundation, CC BY 3.0.
"""

import gzip
import subprocess
import tempfile
import time
from pathlib import Path

from streamseek import Engine
from streamseek.ingest.samples import sample_clips
from streamseek.store.backup import back_up
from streamseek.store.files import FORMAT_VERSION

with tempfile.TemporaryDirectory() as folder:
    small = Path(folder, "meadow.mp4")
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", sample_clips()["rabbit"], "-an", "-s", "320x180", "-crf", "32", small],
        check=True,
    )
    with Engine(data_dir=folder, streams=[{"name": "meadow", "url": str(small)}]) as engine:
        engine.add_stream(
            "door", "rtsp://user:password@127.0.0.1:1/door", tags=["home"], zones={"step": (0, 0.5, 1, 1)}
        )
        engine.add_watch("rabbit", "a cartoon rabbit", sensitivity=0.8, webhook="http://127.0.0.1:1/hook")
        time.sleep(3)
        engine.judge("rabbit", True, stream="meadow")
        engine.add_watch("alike", like="meadow", hours="22:00-06:00", tags=["home"])
    back_up(Path(folder), Path(folder, "whole"))
    Path(__file__).with_name(f"format-{FORMAT_VERSION}.db.gz").write_bytes(
        gzip.compress(Path(folder, "whole").read_bytes())
    )
