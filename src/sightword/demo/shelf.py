"""A shop's shelf of the demo's objects, with a gap and a packet in the wrong place."""

from collections.abc import Mapping

import numpy as np

from sightword.demo.scenes import paste, photographed, posed

_ROWS = (
    ("green tea",) * 4 + ("red tea", "red tea", "green tea", "red tea"),
    ("book", "book", None, "book", "sardines", "sardines"),
)
_WIDTH, _ROW_HEIGHT, _BOARD = 880, 190, 22
_WALL, _WOOD = (208, 204, 196), (150, 112, 74)
_ZOOM = 0.68


def draw_shelf(objects: Mapping[str, np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """An RGB picture of two rows."""
    image = np.full((len(_ROWS) * _ROW_HEIGHT, _WIDTH, 3), _WALL, np.uint8)
    for number, row in enumerate(_ROWS, 1):
        floor = number * _ROW_HEIGHT - _BOARD
        for place, name in enumerate(row):
            if name:
                sprite = posed(objects[name], rng.uniform(-1, 1), _ZOOM)
                x = (place + 0.5) * _WIDTH / len(row) - sprite.shape[1] / 2
                paste(image, sprite, round(x), floor - len(sprite), lift=4)
        image[floor : floor + _BOARD] = _WOOD
    return photographed(image, rng)
