"""An endless supply of randomly printed packages."""

from __future__ import annotations

import colorsys

import numpy as np

from sightword.demo.canvas import Canvas, Colour, polar


def made_up_word(rng: np.random.Generator, syllables: int) -> str:
    """Something that reads like a word."""
    picks = rng.integers((14, 5), size=(syllables, 2))
    return "".join("bdfghklmnprstv"[c] + "aeiou"[v] for c, v in picks)


def _colour(hue: float, saturation: float, value: float) -> Colour:
    return tuple(round(255 * v) for v in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def generated_object(seed: int) -> np.ndarray:
    """A uint8 RGBA package, 200 px long, whose shape, colours and print follow from `seed`."""
    rng = np.random.default_rng([abs(seed), seed < 0])
    short = int(rng.integers(120, 190))
    w, h = (200, short) if rng.random() < 0.4 else (short, 200)
    hue, step = rng.random(), rng.uniform(0.15, 0.5)
    pale, dark = _colour(hue + step, 0.12, 0.98), _colour(hue - step, 0.7, 0.22)
    inks = [pale, dark, _colour(hue + step, 0.8, 0.95), _colour(hue + 2 * step, 0.6, 0.7)]
    ground = _colour(hue, rng.uniform(0.35, 0.95), rng.uniform(0.45, 0.95))
    c = Canvas(w, h, 2)
    c.rect((0, 0, w, h), ground, rng.uniform(3, 16))
    # One motif to a cell, so that every part of the package has something to recognise.
    cells = np.array([w, h]) // rng.integers(28, 41)
    pitch = (np.array([w, h]) - 12) / cells
    for cell in np.ndindex(*cells):
        r = rng.uniform(0.3, 0.52) * pitch.min()
        x, y = 6 + (np.array(cell) + rng.uniform(0.35, 0.65, 2)) * pitch
        ink, kind = inks[rng.integers(4)], rng.integers(5)
        if kind == 0:
            c.star(x, y, r, ink, int(rng.integers(4, 9)), rng.uniform(0.35, 0.7))
        elif kind == 1:
            c.disc(x, y, r, ink, inks[rng.integers(4)], r / 3)
        elif kind == 2:
            c.polygon(polar(x, y, r * rng.uniform(0.5, 1, rng.integers(3, 7))), ink)
        elif kind == 3:
            c.line(rng.uniform(-r, r, (4, 2)) + np.array([x, y]), ink, 2)
        else:
            c.text(x, y, str(rng.integers(100)), int(1.6 * r), ink, bold=True)
    y = rng.uniform(28, h - 44)
    paper, ink = (pale, dark) if rng.random() < 0.5 else (dark, pale)
    c.rect((7, y - 18, w - 7, y + 31), paper, rng.uniform(0, 14))
    c.text(w / 2, y - 1, made_up_word(rng, 3).title(), int(w / 5.6), ink, bold=True)
    c.text(w / 2, y + 22, f"{made_up_word(rng, 4)} {rng.integers(20, 990)} g", 10, ink)
    return c.finish(depth=0)
