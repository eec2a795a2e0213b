"""Unlabelled things that lie about on a table, to give a detector something to ignore."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from sightword.demo.canvas import Canvas
from sightword.demo.packages import made_up_word

_PAINTS = ("#e8b425", "#cf4a3c", "#3a72b8", "#3f9463", "#30343d", "#d9779f")
_VARIANTS = 8  # of each kind: drawn once and kept, because drawing is slower than pasting


def _handwriting(c: Canvas, rng: np.random.Generator, x: float, end: float, y: float) -> None:
    while (length := rng.uniform(12, 36)) < end - x:
        t = np.linspace(0, length / 4.5, int(length * 2.5))
        tall = np.repeat(rng.choice([1.5, 2, 2.5, 6], 9), 12)[: len(t)]
        rise = tall * (1 - np.cos(2 * np.pi * t)) / 2 * 1.4
        c.line(
            np.c_[x + 4.5 * t + 1.5 * np.sin(2 * np.pi * t) + rise / 3, y - rise], "#3a4a86", 0.8
        )
        x += length + 6


def _notepaper(rng: np.random.Generator) -> np.ndarray:
    c = Canvas(180, 236, 3)
    c.rect((0, 0, 180, 236), "#f6f3ea", 2)
    c.line([(26, 0), (26, 236)], "#e5a5a0", 0.8)
    for y in range(30, 230, 15):
        c.line([(0, y), (180, y)], "#bccfe0", 0.7)
        c.disc(10, y - 7, 2.8, (0, 0, 0, 0))
        if rng.random() < 0.8:
            _handwriting(c, rng, 31, rng.uniform(110, 176), y - 1)
    return c.finish(depth=0)


def _receipt(rng: np.random.Generator) -> np.ndarray:
    c, ink = Canvas(100, 190, 3), "#55565c"
    teeth = np.c_[np.arange(0, 101, 4), np.arange(26) % 2 * 3]
    c.polygon(np.r_[teeth, (100, 190) - teeth], "#f3f2ef")
    c.text(50, 20, made_up_word(rng, 3).upper(), 13, ink, bold=True)
    for y in range(42, 140, 12):
        c.text(28, y, made_up_word(rng, 3), 9, ink)
        c.text(80, y, f"{rng.uniform(1, 9):.2f}", 9, ink)
    for x in range(14, 86, 3):
        c.line([(x, 154), (x, 175)], ink, rng.uniform(0.4, 2))
    return c.finish(depth=0)


def _sticky_note(rng: np.random.Generator) -> np.ndarray:
    c = Canvas(84, 84, 3)
    c.rect((0, 0, 84, 84), str(rng.choice(["#f7e789", "#f6bfcb", "#bde5d0"])), 1)
    for y in range(22, 76, 16):
        _handwriting(c, rng, 8, 80, y)
    return c.finish(6, 0.12)


def _pencil(rng: np.random.Generator) -> np.ndarray:
    end = int(rng.integers(150, 210))
    c = Canvas(end, 11)
    c.polygon([(0, 5.5), (24, 0), (24, 11)], "#e8c89a")
    c.polygon([(0, 5.5), (8, 3.6), (8, 7.4)], "#2b2b30")
    c.rect((end - 20, 0, end, 11), "#e58f8f", 3)
    c.rect((23, 0, end - 20, 11), str(rng.choice(_PAINTS)))
    c.rect((end - 22, 0, end - 10, 11), "#c3c6c9")
    c.text(end - 40, 5.5, "HB 2", 7, "#f4ecd2")
    return c.finish(2, 1.2)


def _coin(rng: np.random.Generator) -> np.ndarray:
    metals = (("#c4c8cc", "#858b92"), ("#d2ae58", "#94742c"), ("#c2825a", "#87502f"))
    face, stamp = metals[rng.integers(3)]
    c = Canvas(32, 32)
    c.disc(16, 16, 15.5, face, stamp, 0.8)
    c.disc(16, 16, 12.5, None, stamp, 0.7)
    c.text(16, 16, str(rng.choice([1, 2, 5, 10, 20, 50])), 14, stamp, bold=True)
    return c.finish(3, 0.9)


def _clip(rng: np.random.Generator) -> np.ndarray:
    t = np.linspace(-np.pi / 2, np.pi / 2, 10)
    bend = np.c_[np.cos(t), np.sin(t)]
    wire = [
        [(16, 5)],
        bend * 3.5 + (36, 8.5),
        (8, 7) - bend * 5,
        bend * 6.5 + (41, 8.5),
        [(14, 15)],
    ]
    c = Canvas(50, 17)
    c.line(np.vstack(wire), str(rng.choice(["#c9ced4", *_PAINTS[:3]])), 1.6)
    return c.finish(1)


def _button(rng: np.random.Generator) -> np.ndarray:
    c = Canvas(26, 26)
    c.disc(13, 13, 12.5, str(rng.choice(_PAINTS)))
    for x, y in ((10, 10), (16, 10), (10, 16), (16, 16)):
        c.disc(x, y, 1.6, (0, 0, 0, 0))
    return c.finish(2, 1.2)


def _key(rng: np.random.Generator) -> np.ndarray:
    c, metal = Canvas(76, 32), str(rng.choice(["#c2c7cd", "#cfae5c"]))
    cuts = np.c_[np.linspace(70, 36, 9), rng.uniform(17, 23, 9)]
    c.polygon([(26, 11), (71, 11), (76, 16), *cuts, (26, 22)], metal)
    c.disc(16, 16, 15.5, metal)
    c.disc(9, 16, 4, (0, 0, 0, 0))
    c.line([(33, 14.5), (71, 14.5)], "#77756e")
    return c.finish(1.5, 1)


def _ruler(rng: np.random.Generator) -> np.ndarray:
    c = Canvas(220, 28, 3)
    c.rect((0, 0, 220, 28), str(rng.choice(["#e3c58e", "#cdd3d8"])), 2)
    for i in range(51):
        c.line([(10 + 4 * i, 0), (10 + 4 * i, 5 if i % 5 else 10)], "#3b3630", 0.7)
        if i % 5 == 0:
            c.text(10 + 4 * i, 17, str(i // 5), 8, "#3b3630")
    return c.finish(1)


@cache
def _variant(kind: Callable[[np.random.Generator], np.ndarray], seed: int) -> np.ndarray:
    return kind(np.random.default_rng([seed, 7]))


def pick_clutter(rng: np.random.Generator) -> list[np.ndarray]:
    """RGBA cut-outs for one scene, sized for 640x480, papers first. Do not write to them."""
    kinds = [_notepaper, _receipt, _sticky_note, _ruler, _pencil, _key, _coin, _clip, _button]
    counts = rng.integers([1, 0, 1, 0, 1, 0, 2, 2, 0], [3, 3, 3, 2, 4, 2, 6, 6, 4])
    return [
        _variant(kind, int(seed))
        for kind, count in zip(kinds, counts, strict=True)
        for seed in rng.choice(_VARIANTS, count, replace=False)
    ]
