"""The JPEG pictures that the page shows."""

import base64
import io
from functools import cache

import numpy as np
from PIL import Image

from sightword import boxes
from sightword.demo.objects import draw_objects
from sightword.demo.scenes import compose_scene
from sightword.detector import Detector

_THUMBNAIL = 128
_SAMPLED = ("circuit board", "playing card", "sardines", "book")
_cut_outs = cache(draw_objects)


def jpeg(rgb: np.ndarray, longest: int | None = None) -> bytes:
    image, stream = Image.fromarray(rgb), io.BytesIO()
    if longest:
        image.thumbnail((longest, longest))
    image.save(stream, "JPEG", quality=88)
    return stream.getvalue()


def data_address(file: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(file).decode()}"


def surroundings(xyxy: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """The whole pixels of a box with a margin, as x0, y0, x1, y1."""
    around = boxes.around(boxes.centres(xyxy), 1.3 * boxes.sizes(xyxy) + 4)
    return boxes.clipped(around, (size[0], size[1])).astype(int)


def crop(rgb: np.ndarray, xyxy: np.ndarray) -> bytes:
    x0, y0, x1, y1 = surroundings(xyxy, rgb.shape[1::-1])
    return jpeg(rgb[y0:y1, x0:x1], _THUMBNAIL)


def thumbnails(detector: Detector, name: str) -> list[str]:
    """The views that the model itself keeps, so that objects taught elsewhere have them too."""
    model = detector.model
    if not len(model.lessons):
        return []
    rows = model.aligned_views[model.names.index(name)]
    files = (jpeg(model.lessons.view(row).rgb, _THUMBNAIL) for row in rows[rows >= 0])
    return list(map(data_address, files))


def sample(number: int) -> bytes:
    """A drawn scene to practise on. All show the same objects, differently placed."""
    rng = np.random.default_rng(number)
    turn = 180 if number else 8  # upright objects are easier to put a first box around
    return jpeg(compose_scene(_cut_outs(), _SAMPLED, rng, max_turn=turn, scales=(0.65, 0.8)).image)
