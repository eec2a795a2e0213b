"""Small machine parts, strewn on a tray and riding on a belt."""

from collections.abc import Iterator, Mapping

import numpy as np

from sightword.demo.canvas import Canvas, polar
from sightword.demo.scenes import Scene, paste, photographed, posed

BELT_SIZE = 640, 240
_TRAY_SIZE, _TRAY_GRID = (640, 480), (6, 4)
_GROUND, _SEAM, _RAIL = (52, 60, 68), (44, 51, 58), (140, 146, 152)
_RAIL_WIDTH, _SEAM_PITCH = 36, 48
_STEP = 16  # pixels that the belt moves in a frame: under half a part's length
_PITCH = 70  # pixels between parts on the belt
_HOLE = 0, 0, 0, 0


def draw_parts() -> dict[str, np.ndarray]:
    """Three plain uint8 RGBA cut-outs by name, 30 to 60 px long."""
    bracket, bolt, nut = Canvas(52, 38), Canvas(58, 22), Canvas(30, 34)
    bracket.rect((0, 0, 52, 15), "#c9a952", 4)
    bracket.rect((0, 0, 15, 38), "#c9a952", 4)
    for x, y in ((44, 7.5), (7.5, 30)):
        bracket.disc(x, y, 3.5, _HOLE)
    bolt.rect((8, 6, 58, 16), "#b9c0c8", 2)
    for x in range(28, 56, 4):
        bolt.line([(x, 7), (x + 2, 15)], "#7b828b")
    bolt.rect((0, 0, 10, 22), "#cdd3da", 2)
    nut.polygon(polar(15, 17, np.full(6, 17)), "#c98a62")
    nut.disc(15, 17, 7.5, _HOLE)
    drawn = {"bracket": bracket, "bolt": bolt, "nut": nut}
    return {name: canvas.finish(1.5, 0.8) for name, canvas in drawn.items()}


def tray(parts: Mapping[str, np.ndarray], rng: np.random.Generator) -> Scene:
    """The parts at any turn, one somewhere in each cell of a grid."""
    image = np.full((*_TRAY_SIZE[::-1], 3), _GROUND, np.uint8)
    cells = np.indices(_TRAY_GRID).reshape(2, -1).T
    centres = (cells + rng.uniform(0.38, 0.62, cells.shape)) * np.divide(_TRAY_SIZE, _TRAY_GRID)
    names = rng.permutation(np.resize(list(parts), len(cells))).tolist()
    angles = rng.uniform(-180, 180, len(cells)).astype(np.float32)
    xyxy = [
        _lay(image, posed(parts[name], angle, 1), centre)
        for name, angle, centre in zip(names, angles, centres, strict=True)
    ]
    return Scene(photographed(image, rng), tuple(names), np.array(xyxy, np.float32), angles)


def belt(
    parts: Mapping[str, np.ndarray], count: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """RGB frames, until ``count`` parts have passed the middle from left to right."""
    width, height = BELT_SIZE
    names = np.resize(list(parts), count)
    sprites = [posed(parts[name], rng.uniform(-180, 180), 1) for name in names]
    starts = width / 2 - _PITCH * np.arange(1, count + 1)
    lanes = height / 2 + rng.uniform(-0.2, 0.2, count) * height
    light = rng.integers(1 << 32)
    for moved in range(0, _PITCH * (count + 1), _STEP):
        image = np.full((height, width, 3), _RAIL, np.uint8)
        image[_RAIL_WIDTH:-_RAIL_WIDTH] = _GROUND
        image[_RAIL_WIDTH:-_RAIL_WIDTH, moved % _SEAM_PITCH :: _SEAM_PITCH] = _SEAM
        for sprite, x, y in zip(sprites, starts + moved, lanes, strict=True):
            _lay(image, sprite, np.array([x, y]))
        yield photographed(image, np.random.default_rng(light))


def _lay(image: np.ndarray, sprite: np.ndarray, centre: np.ndarray) -> list[int]:
    height, width = sprite.shape[:2]
    x, y = np.rint(centre - (width / 2, height / 2)).astype(int).tolist()
    paste(image, sprite, x, y, lift=2)
    return [x, y, x + width, y + height]
