"""Backgrounds that hold no object: random shapes, stripes, writing and grain."""

import cv2
import numpy as np

_LETTERS = np.array(list("ABCDEFGHKLMNOPRSTUWXYZabdeghkmnorsty0123456789"))


def draw_clutter(side: int, palette: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A square RGB picture. Some colours come from ``palette``, so colour alone never convinces."""
    count = int(np.exp(rng.uniform(np.log(8), np.log(400))))
    greys = rng.uniform(0, 255, (count + 1, 1))
    colours = (
        greys + (rng.uniform(0, 255, (count + 1, 3)) - greys) * rng.random((count + 1, 1)) ** 1.5
    )
    borrowed = rng.random(count + 1) < rng.uniform(0, 0.7)
    colours[borrowed] = palette[rng.integers(len(palette), size=borrowed.sum())]
    if rng.random() < 0.4:
        colours = colours[rng.integers(min(count, int(rng.integers(3, 9))), size=count + 1)]
        colours *= rng.uniform(0.8, 1.1, (count + 1, 1))
    picture = np.empty((side, side, 3), np.uint8)
    cv2.rectangle(picture, (0, 0), (side, side), colours[-1].tolist(), -1)
    radii = np.sort(
        np.exp(rng.uniform(np.log(3), np.log(side / 2.5), count)) * rng.random(count) ** 0.4
    )
    for radius, colour in zip(radii[::-1] + 2, colours.tolist(), strict=False):
        _draw_shape(picture, rng.uniform(0, side, 2), radius, colour, rng)

    shade = np.zeros((side, side, 3), np.float32)
    for cells in (4, 14, 50, side // 2):
        shape = cells, max(2, int(cells * rng.choice([1, 1, 0.15]))), 3
        noise = rng.standard_normal((*shape[:2], 1), np.float32)
        noise = noise + 0.2 * rng.standard_normal(shape, np.float32)
        shade += cv2.resize(noise * np.float32(0.25 * rng.random() ** 3), (side, side))
    return cv2.convertScaleAbs(
        cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.2)) * (1 + shade)
    )


def draw_plain(side: int, rng: np.random.Generator) -> np.ndarray:
    """A table or a wall: one dull colour, unevenly lit."""
    colour = (rng.uniform(0, 255) + rng.normal(0, 20, 3)) * np.exp(rng.normal(0, 0.15, (3, 3, 1)))
    lit = cv2.resize(colour.clip(0, 255).astype(np.uint8), (side, side))
    grain, amount = rng.integers(0, 256, (side // 2, side // 2), np.uint8), rng.uniform(0, 0.1)
    grain = cv2.cvtColor(cv2.resize(grain, (side, side)), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(lit, 1, grain, amount, -128 * amount)


def _draw_shape(
    picture: np.ndarray, centre: np.ndarray, radius: float, colour: list, rng: np.random.Generator
) -> None:
    kind, narrow = rng.random(), rng.uniform(0.15, 1)
    angle = 0 if rng.random() < 0.3 else rng.uniform(0, 180)
    at = int(centre[0]), int(centre[1])
    if kind < 0.3:
        width = -1 if rng.random() < 0.85 else 2
        cv2.ellipse(picture, at, (int(radius), int(radius * narrow)), angle, 0, 360, colour, width)
    elif kind < 0.55:
        corners = cv2.boxPoints((at, (2 * radius, 2 * radius * narrow), angle))
        cv2.fillConvexPoly(picture, corners.astype(np.int32), colour)
    elif kind < 0.75:
        cv2.fillPoly(
            picture, [(centre + rng.normal(0, 0.6 * radius, (5, 2))).astype(np.int32)], colour
        )
    elif kind < 0.9:
        along = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        gap = rng.uniform(3, 10)
        starts = centre + np.arange(rng.choice([1, 1, 4, 9]))[:, None] * gap * along[::-1] * (1, -1)
        lines = np.stack([starts, starts + 2 * radius * along], 1).astype(np.int32)
        cv2.polylines(picture, list(lines), False, colour, int(rng.integers(1, 4)))
    else:
        text = "".join(rng.choice(_LETTERS, rng.integers(1, 9)))
        cv2.putText(
            picture, text, at, 0, min(0.3 + radius / 40, 1.5), colour, int(rng.integers(1, 3))
        )
