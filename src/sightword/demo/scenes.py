"""Cluttered table-top scenes with known contents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sightword.demo.clutter import pick_clutter
from sightword.demo.surfaces import draw_surface

MIN_VISIBLE = 0.65


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture and what it shows.

    Attributes
    ----------
    image : uint8 RGB, shape (height, width, 3)
    names : in the order pasted, so that later ones lie on top
    xyxy : float32, shape (n, 4)
        The full box of each object, hidden parts included; always inside the picture.
    angles : float32, shape (n,)
        Turn from the cut-out, in degrees clockwise.
    """

    image: np.ndarray
    names: tuple[str, ...]
    xyxy: np.ndarray
    angles: np.ndarray


def compose_scene(
    objects: Mapping[str, np.ndarray],
    names: Sequence[str],
    rng: np.random.Generator,
    *,
    size: tuple[int, int] = (640, 480),
    max_turn: float = 180,
    scales: tuple[float, float] = (0.55, 0.9),
) -> Scene:
    """Strew the RGBA cut-outs `objects[name]` on a cluttered table of `size` (width, height).

    Each is turned by up to `max_turn` degrees either way, resized by a factor within `scales`,
    and stays at least 65% visible. Where they cannot fit like that, all are made smaller.
    """
    angles = rng.uniform(-max_turn, max_turn, len(names)).astype(np.float32)
    zooms = rng.uniform(*scales, len(names))
    for shrink in 0.85 ** np.arange(20):
        poses = zip(names, angles, zooms * shrink, strict=True)
        sprites = [posed(objects[name], angle, zoom) for name, angle, zoom in poses]
        if (boxes := _arrange(sprites, size, rng)) is not None:
            break
    else:
        raise ValueError(f"{len(names)} objects do not fit in {size[0]}x{size[1]} pixels")

    unit = float(np.sqrt(size[0] * size[1] / (640 * 480)))
    image = draw_surface(size, rng)
    for thing in pick_clutter(rng):
        sprite = posed(thing, rng.uniform(-180, 180), min(unit, unit**0.7) * rng.uniform(0.85, 1.1))
        x, y = (rng.integers(size) - np.array(sprite.shape[1::-1]) // 2).tolist()
        paste(image, sprite, x, y, lift=1.2 * unit)
    for sprite, (x, y, _, _) in zip(sprites, boxes, strict=True):
        paste(image, sprite, x, y, lift=4 * unit)
    xyxy = np.array(boxes, np.float32).reshape(-1, 4)
    return Scene(photographed(image, rng), tuple(names), xyxy, angles)


def posed(rgba: np.ndarray, angle: float, zoom: float) -> np.ndarray:
    """The cut-out turned clockwise, resized and cropped tight, with premultiplied alpha."""
    # Premultiplying keeps the colour of transparent pixels from bleeding into the edge.
    sprite = cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA)
    w, h = (max(1, round(float(side * zoom))) for side in rgba.shape[1::-1])
    method = cv2.INTER_AREA if zoom < 0.85 else cv2.INTER_CUBIC
    sprite = cv2.resize(sprite, (w, h), interpolation=method)
    matrix = cv2.getRotationMatrix2D(((w - 1) / 2, (h - 1) / 2), -float(angle), 1)
    margin = np.ceil((np.abs(matrix[:, :2]) @ (w, h) - (w, h)) / 2).astype(int) + 1
    matrix[:, 2] += margin
    sprite = cv2.warpAffine(sprite, matrix, (w + 2 * margin[0], h + 2 * margin[1]))
    x, y, w, h = cv2.boundingRect((sprite[..., 3] > 32).view(np.uint8))
    return sprite[y : y + max(h, 1), x : x + max(w, 1)]


def _arrange(
    sprites: list[np.ndarray], size: tuple[int, int], rng: np.random.Generator
) -> list[tuple[int, int, int, int]] | None:
    """A box for each sprite that leaves all of them visible enough, or None if none is found."""
    owner = np.zeros(size[::-1], np.int32)  # 1 + the index of the sprite on top
    spare = np.zeros(len(sprites))  # how many more pixels of each may be covered
    boxes = []
    for i, sprite in enumerate(sprites):
        mask = sprite[..., 3] > 32
        h, w = mask.shape
        if w > size[0] or h > size[1]:
            return None
        best = None
        spots = rng.integers((size[0] - w + 1, size[1] - h + 1), size=(40, 2)).tolist()
        for attempt, (x, y) in enumerate(spots):
            covered = np.bincount(owner[y : y + h, x : x + w][mask], minlength=len(spare) + 1)[1:]
            if (covered <= spare).all() and (best is None or covered.sum() < best[2].sum()):
                best = x, y, covered
            # The best of a few spots spreads things out, and still lets some overlap.
            if best is not None and attempt >= 3:
                break
        if best is None:
            return None
        x, y, covered = best
        spare -= covered
        spare[i] = (1 - MIN_VISIBLE) * mask.sum()
        owner[y : y + h, x : x + w][mask] = i + 1
        boxes.append((x, y, x + w, y + h))
    return boxes


def paste(image: np.ndarray, sprite: np.ndarray, x: int, y: int, lift: float) -> None:
    """Lay a premultiplied sprite on the image, with the shadow of something `lift` px thick."""
    pad = int(2 * lift) + 1
    alpha = cv2.extractChannel(sprite, 3)
    shadow = cv2.copyMakeBorder(alpha // 2, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    shadow = cv2.blur(cv2.blur(shadow, (pad | 1, pad | 1)), (pad | 1, pad | 1))
    _blend(image, shadow, None, x - pad + round(0.6 * lift), y - pad + round(lift))
    _blend(image, alpha, cv2.cvtColor(sprite, cv2.COLOR_RGBA2RGB), x, y)


def _blend(image: np.ndarray, alpha: np.ndarray, rgb: np.ndarray | None, x: int, y: int) -> None:
    x0, y0 = max(x, 0), max(y, 0)
    under = image[y0 : max(y + alpha.shape[0], 0), x0 : max(x + alpha.shape[1], 0)]
    if under.size:
        part = np.s_[y0 - y : y0 - y + under.shape[0], x0 - x : x0 - x + under.shape[1]]
        kept = cv2.multiply(under, cv2.cvtColor(~alpha[part], cv2.COLOR_GRAY2RGB), scale=1 / 255)
        under[:] = kept if rgb is None else cv2.add(kept, rgb[part])


def photographed(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add what a lamp and a camera would: uneven, slightly tinted light, and noise."""
    y, x = np.mgrid[-1:1:12j, -1:1:16j]
    lamp_x, lamp_y = rng.uniform(-0.8, 0.4, 2)
    light = rng.uniform(1, 1.07) - 0.045 * ((x - lamp_x) ** 2 + (y - lamp_y) ** 2)
    tint = 1 + rng.uniform(-0.02, 0.035) * np.array([1, 0, -1])
    gain = cv2.resize((200 * light[..., None] * tint).astype(np.uint8), image.shape[1::-1])
    noise = np.frombuffer(rng.bytes(image.size), np.uint8).reshape(image.shape) >> 5
    return cv2.addWeighted(cv2.multiply(image, gain, scale=1 / 200), 1, noise, 1, -3.5)
