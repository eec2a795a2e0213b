"""The demo's objects, drawn in code so that nothing has to be downloaded."""

from __future__ import annotations

import numpy as np

from sightword.demo.canvas import Canvas
from sightword.demo.packages import generated_object

__all__ = ["draw_objects", "generated_object"]

CREAM, GOLD, INK = "#fbf3de", "#e9bd5a", "#1d2230"


def draw_objects() -> dict[str, np.ndarray]:
    """Eight uint8 RGBA cut-outs by name, each about 200 px long.

    The teas differ only in colour; the mug and the duck have little texture.
    """
    return {
        "green tea": _tea("#2c8a4b", "#15512e", "#a8d672"),
        "red tea": _tea("#cc3340", "#781726", "#f7a878"),
        "circuit board": _circuit_board(),
        "playing card": _playing_card(),
        "book": _book(),
        "sardines": _sardines(),
        "mug": _mug(),
        "duck": _duck(),
    }


def _leaf(c: Canvas, x: float, y: float, length: float, turn: float, fill: str, vein: str) -> None:
    def placed(z: np.ndarray) -> np.ndarray:
        z = x + 1j * y + z * length * np.exp(1j * np.radians(turn - 90))
        return np.stack([z.real, z.imag], 1)

    t = np.linspace(0, 1, 16)
    side = t + 0.23j * np.sin(np.pi * t**0.85)
    c.polygon(placed(np.r_[side, side.conj()[::-1]]), fill)
    c.line(placed(np.array([0, 0.85])), vein, length / 36)
    for at in (0.2, 0.38, 0.56):
        c.line(placed(at + np.array([0.14 + 0.13j, 0, 0.14 - 0.13j])), vein, length / 50)


def _tea(ground: str, dark: str, light: str) -> np.ndarray:
    c = Canvas(140, 200)
    c.rect((0, 0, 140, 200), ground, 5)
    c.rect((0, 0, 140, 30), dark, 5)
    for x in range(0, 140, 14):
        c.polygon([(x, 24), (x + 14, 24), (x + 14, 30), (x + 7, 38), (x, 30)], dark)
        c.disc(x + 7, 29, 1.8, GOLD)
    c.text(70, 15, "HILL GARDEN", 15, GOLD, bold=True)
    c.star(70, 92, 51, GOLD, 24, 0.9)
    c.disc(70, 92, 44, CREAM, dark, 1.5)
    c.oval((86, 92, 106, 110), None, dark, 3.5)
    t = np.linspace(0, np.pi, 24)
    c.polygon(np.stack([68 + 26 * np.cos(t), 89 + 31 * np.sin(t) ** 0.7], 1), dark)
    c.rect((46, 119, 92, 123), dark, 2)
    c.line([(48 + 5 * i, 97 + 5 * (i % 2)) for i in range(9)], GOLD, 1.6)
    for turn, length in ((-55, 27), (55, 27), (0, 34)):
        _leaf(c, 68, 87, length, turn, ground, CREAM)
    for x, y, turn in ((24, 172, -20), (24, 172, -72), (116, 172, 20), (116, 172, 72)):
        _leaf(c, x, y, 34 if abs(turn) < 45 else 21, turn, light, dark)
    c.text(70, 160, "TEA", 38, CREAM, bold=True)
    c.rect((8, 179, 132, 195), CREAM, 2)
    c.text(70, 187, "20 bags - whole leaf", 11, dark, bold=True)
    return c.finish()


def _circuit_board() -> np.ndarray:
    c, rng, steel = Canvas(200, 136), np.random.default_rng(3), "#ccd2d8"
    c.rect((5, 0, 200, 136), "#12609e", 8)
    for x, y, run, bend in rng.uniform((25, 38, 10, -16), (130, 100, 42, 16), (34, 4)):
        end = (x + run + abs(bend), y + bend)
        c.line([(x, y), (x + run, y), end], "#4b9bd3", 1.2)
        c.disc(*end, 2, INK, GOLD)
    for x0, y, pins in ((52, 5, 14), (88, 120, 10)):
        c.rect((x0, y, x0 + 9 * pins + 2, y + 11), INK, 1)
        for i in range(pins):
            c.rect((x0 + 3 + 9 * i, y + 3, x0 + 8 + 9 * i, y + 8), GOLD)
            c.text(x0 + 5.5 + 9 * i, 22 if y < 60 else 114, str(i), 7, "white")
    for x, y, r, label in ((122, 66, 21, "SW32"), (68, 47, 10, "U2")):
        for d in np.arange(3 - r, r - 1, 4.5):
            c.line([(x + d, y - r - 5), (x + d, y + r + 5)], steel, 2)
            c.line([(x - r - 5, y + d), (x + r + 5, y + d)], steel, 2)
        c.rect((x - r, y - r, x + r, y + r), INK, 2)
        c.text(x, y, label, 7 + r / 4, steel)
    c.rect((0, 28, 40, 60), steel, 2, "#7d868f")
    for y in (35, 49):
        c.rect((10, y, 24, y + 4), "#59616b")
    c.rect((2, 86, 38, 112), INK, 3)
    c.rect((30, 86, 38, 112), "#454b59", 2)
    for x in (51, 73):
        c.disc(x, 112, 9.5, steel, INK, 1.5)
        c.line([(x - 6, 107), (x + 6, 107)], INK, 3)
    c.rect((50, 74, 84, 88), steel, 7, "#7d868f")
    c.text(67, 81, "16.000", 8, INK)
    c.rect((166, 32, 190, 54), steel, 2)
    c.disc(178, 43, 7, "#e03b35", INK)
    for i, colour in enumerate(("#ffd43b", "#69f08a", "#c79a62")):
        c.rect((163, 63 + 10 * i, 177, 69 + 10 * i), steel)
        c.rect((166, 63 + 10 * i, 174, 69 + 10 * i), colour)
        c.text(187, 66 + 10 * i, ("TX", "ON", "R7")[i], 8, "white")
    c.text(145, 101, "MICRO LAB", 12, "white", bold=True)
    for x, y in ((16, 11), (16, 125), (190, 11), (190, 125)):
        c.disc(x, y, 6, (0, 0, 0, 0), GOLD, 2.5)
    return c.finish(1)


def _playing_card() -> np.ndarray:
    t = np.linspace(0, 2 * np.pi, 60)
    drop = 5 * np.cos(2 * t) + 2 * np.cos(3 * t) + np.cos(4 * t) - 13 * np.cos(t)
    heart = np.c_[16 * np.sin(t) ** 3, drop]
    c, red, blue = Canvas(140, 200), "#cf2233", "#24468f"
    c.rect((0, 0, 140, 200), "#fdfcf7", 10)
    c.rect((25, 18, 115, 182), "#fbf0d2", 2, blue)
    for x, y, up in ((13, 19, 1), (127, 181, -1)):
        c.text(x, y, "K", 23, red, bold=True)
        c.polygon(heart * 0.48 + (x, y + 22 * up - 2), red)
    # One upright king: a double-headed card would have two equally right angles.
    c.polygon([(26, 181), (29, 116), (52, 98), (88, 98), (111, 116), (114, 181)], red)
    c.polygon([(48, 100), (92, 100), (86, 181), (54, 181)], blue)
    for side in (-1, 1):
        c.line([(70 + 23 * side, 102), (70 + 17 * side, 181)], GOLD, 6)
        for y in (126, 147, 168):
            c.star(70 + 33 * side, y, 7, CREAM, 4)
    c.star(70, 142, 13, GOLD, 8, 0.6)
    c.polygon(heart * 0.36 + (70, 141), red)
    c.polygon(heart * 0.55 + (70, 167), CREAM)
    c.rect((43, 54, 97, 102), "#8a5522", 11)
    c.oval((51, 48, 89, 100), "#f7d3ae")
    c.polygon([(51, 82), (70, 86), (89, 82), (85, 106), (70, 122), (55, 106)], "#f4f2ee")
    c.line([(56, 92), (65, 87), (75, 87), (84, 92)], "#8a5522", 3.5)
    c.line([(66, 95), (74, 95)], red, 2)
    c.line([(70, 72), (67, 82), (72, 82)], INK, 1)
    for x in (61, 79):
        c.disc(x, 72, 2.2, INK)
        c.line([(x - 5, 67), (x + 5, 67)], INK, 1.4)
    c.polygon([(46, 61), (39, 32), (57, 45), (70, 26), (83, 45), (101, 32), (94, 61)], "#e0a021")
    for x, y in ((39, 31), (70, 26), (101, 31), (56, 54), (70, 53), (84, 54)):
        c.disc(x, y, 3.4, red if y > 40 else blue)
    return c.finish(1, 0.3)


def _book() -> np.ndarray:
    c, rng, night = Canvas(146, 200), np.random.default_rng(1), "#232457"
    c.rect((2, 4, 146, 200), "#e9dfc6", 3)
    c.line([(143.5, 6), (143.5, 197.5), (6, 197.5)], "#b5a987", 0.6)
    c.rect((0, 0, 141, 195), night, 3)
    for x, y, r in rng.uniform((20, 64, 1.5), (134, 140, 4.5), (26, 3)):
        c.star(x, y, r, CREAM, 4, 0.35)
    c.disc(108, 90, 18, GOLD)
    c.disc(100, 85, 16, night)
    c.polygon([(12, 150), (52, 98), (80, 136), (98, 118), (141, 158), (12, 170)], "#7568b8")
    c.polygon([(52, 98), (66, 117), (57, 114), (52, 124), (46, 114), (37, 118)], CREAM)
    c.polygon([(98, 118), (112, 131), (102, 129), (97, 135), (88, 128)], CREAM)
    c.polygon([(12, 146), (60, 158), (141, 144), (141, 175), (12, 175)], "#ee7f4b")
    for x, top in ((26, 138), (41, 146), (108, 142), (126, 132)):
        for y in range(top, 164, 7):
            c.polygon([(x, y), (x + 8, y + 13), (x - 8, y + 13)], night)
    c.rect((0, 0, 13, 195), "#b8452f", 3)
    for y in (14, 20, 174, 180):
        c.line([(0, y), (13, y)], GOLD, 2)
    c.text(77, 23, "NIGHT", 31, CREAM, bold=True)
    c.text(77, 50, "A T L A S", 21, GOLD, bold=True)
    c.text(77, 185, "a guide to the stars", 11, CREAM)
    return c.finish(1.5)


def _sardines() -> np.ndarray:
    c, navy, red = Canvas(200, 130), "#17406b", "#d43d2a"
    c.rect((0, 0, 200, 130), "#c9cfd4", 30, "#8d959d")
    c.rect((6, 6, 194, 124), "#f8c630", 25, "#69717a", 1.5)
    c.text(100, 27, "SARDINES", 28, red, bold=True)
    x = np.linspace(0, 1, 30)
    girth = 19 * np.sin(np.pi * x**0.75 * 0.94)
    c.polygon([(144, 68), (178, 48), (168, 68), (178, 88)], navy)
    c.polygon([(78, 52), (104, 43), (106, 56)], navy)
    c.polygon(np.r_[np.c_[22 + 130 * x, 68 - girth], np.c_[22 + 130 * x, 68 + girth][::-1]], navy)
    c.polygon(np.c_[22 + 130 * x, 66 + girth][2:], "#e4edf2")
    for i in range(9):
        for y in (60, 67) if i < 7 else (66,):
            c.line([(60 + 9 * i, y - 3), (64 + 9 * i, y), (60 + 9 * i, y + 3)], "#7fb8dc", 1.3)
    c.line([(49, 56), (54, 67), (49, 80)], "#7fb8dc", 1.5)
    c.disc(39, 65, 4, INK, "white", 1.6)
    c.rect((58, 97, 176, 115), navy, 9)
    c.text(117, 106, "in olive oil - 120 g", 12, CREAM, bold=True)
    c.star(36, 102, 17, red, 12, 0.78)
    c.text(36, 102, "No 5", 10, CREAM, bold=True)
    return c.finish(2.5, 0.8)


def _mug() -> np.ndarray:
    c = Canvas(196, 168)
    c.oval((104, 38, 196, 136), None, "#1fa3a8", 17)
    c.oval((0, 120, 140, 168), "#25b5b8")
    c.rect((0, 22, 140, 144), "#25b5b8")
    arc = np.linspace(0, np.pi, 40)
    for y, width in ((104, 9), (118, 3)):
        edge = np.c_[70 + 70 * np.cos(arc), y + 23 * np.sin(arc)]
        c.polygon(np.r_[edge, edge[::-1] + np.array([0, width])], CREAM)
    c.oval((0, 0, 140, 46), "#dcd3c0", CREAM, 5)
    c.oval((14, 14, 126, 41), "#4a2a17", "#94623a", 1.5)
    mug = c.finish(5, 0.7)
    # Shade the wall as a cylinder, with a streak of glaze.
    y, x = np.mgrid[:168, :140]
    u = (x - 69.5) / 70
    wall = np.clip(y - 23 - 23 * np.sqrt(1 - u**2), 0, 1)[..., None]
    rgb = mug[:, :140, :3]
    lit = rgb * (1 - 0.24 * (u + 0.35) ** 2)[..., None]
    lit += (255 - lit) * 0.5 * np.exp(-(((u + 0.55) / 0.09) ** 2))[..., None]
    rgb[:] = rgb + wall * (lit - rgb)
    return mug


def _duck() -> np.ndarray:
    c, yellow = Canvas(196, 176), "#ffd21f"
    c.oval((2, 56, 48, 72), "#e2571a")
    c.oval((0, 44, 50, 63), "#ff7d26")
    c.oval((20, 80, 184, 176), yellow)
    c.polygon(
        [(128, 88), (156, 84), (176, 72), (188, 60), (195, 78), (193, 104), (181, 138)], yellow
    )
    c.disc(72, 46, 45, yellow)
    t = np.linspace(0, 2 * np.pi, 60)
    wing = np.c_[
        112 + 42 * np.cos(t), 128 + 27 * np.sin(t) * np.sin(t / 2) - 12 * np.cos(t / 2) ** 8
    ]
    c.polygon(wing + np.array([1, 3]), "#df9c08")
    c.polygon(wing, "#ffdf52")
    c.oval((49, 26, 67, 47), "white")
    c.oval((50, 30, 63, 45), INK)
    c.disc(55, 35, 2.3, "white")
    return c.finish(11, 1.1)
