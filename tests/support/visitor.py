"""A fixed camera, with and without a small subject."""

import numpy as np
from PIL import Image

from support import first_picture

EMPTY = np.asarray(Image.fromarray(first_picture("rabbit")).resize((640, 360)))
VISITED = EMPTY.copy()
VISITED[234:306, 384:472] = Image.fromarray(first_picture("car")).resize((88, 72))
BOX = (384 / 640, 234 / 360, 472 / 640, 306 / 360)
