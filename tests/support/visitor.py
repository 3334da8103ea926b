"""A fixed camera, with and without a small subject."""

import numpy as np
from PIL import Image

from streamseek.ingest.files import read_frames
from streamseek.ingest.pictures import crop
from support import CLIPS, first_picture

MAN = crop(
    next(frame for seconds, frame in read_frames(CLIPS["street"]) if seconds >= 1.5).to_image(), (0.48, 0, 0.82, 1)
)
EMPTY = np.asarray(Image.fromarray(first_picture("rabbit")).resize((640, 360)))
VISITED = EMPTY.copy()
VISITED[220:328, 430:502] = MAN.resize((72, 108))
BOX = (430 / 640, 220 / 360, 502 / 640, 328 / 360)
