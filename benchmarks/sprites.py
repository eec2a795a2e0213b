"""Drawn things as RGBA squares, and their look-alikes. A ``style`` is what a family shares."""

import cv2
import numpy as np

from sightword import boxes

SIDE = 256  # of the square that a sprite is drawn in
_MIDDLE = SIDE // 2
_LETTERS = list("ABCDEFGHJKLMNPRSTUVWXYZ2345789")
Rng = np.random.Generator


def blank(colour: np.ndarray) -> np.ndarray:
    return np.full((SIDE, SIDE, 4), (*colour, 0), np.uint8)


def cut_shape(rgba: np.ndarray, points: np.ndarray, opacity: int = 255) -> None:
    alpha = rgba[..., 3].copy()
    cv2.fillPoly(alpha, [np.int32(np.asarray(points) + _MIDDLE)], opacity)
    rgba[..., 3] = alpha


def _paint(rgba: np.ndarray, points: np.ndarray, colour: np.ndarray) -> None:
    rgb = rgba[..., :3].copy()
    cv2.fillPoly(rgb, [np.int32(np.asarray(points) + _MIDDLE)], np.clip(colour, 0, 255).tolist())
    rgba[..., :3] = rgb


def _write(rgba: np.ndarray, rng: Rng, y: float, width: float, colour: np.ndarray) -> None:
    rgb, count = rgba[..., :3].copy(), int(rng.integers(3, 8))
    place = int(_MIDDLE - width / 2), int(_MIDDLE + y)
    text = "".join(rng.choice(_LETTERS, count))
    cv2.putText(rgb, text, place, 0, width / count / 21, np.clip(colour, 0, 255).tolist(), 2)
    rgba[..., :3] = rgb


def oval(x: float, y: float, radius: float | np.ndarray, count: int = 48) -> np.ndarray:
    angles = np.arange(count) * 2 * np.pi / count
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def _bar(x: float, y: float, width: float, height: float) -> np.ndarray:
    return boxes.corners(boxes.around(np.array([x, y]), np.array([width, height])))


def bracket(style: Rng, rng: Rng) -> np.ndarray:
    rgba = blank(style.integers(40, 210) + style.integers(-25, 25, 3))
    width = rng.uniform(35, 70)
    cut_shape(rgba, _bar(0, 0, width, rng.uniform(150, 230)))
    for _ in range(rng.integers(1, 4)):
        length, y = rng.uniform(50, 110), rng.uniform(-80, 80)
        cut_shape(rgba, _bar(rng.choice([-0.5, 0.5]) * length, y, length, rng.uniform(30, 70)))
    for _ in range(rng.integers(3)):
        cut_shape(rgba, oval(0, rng.uniform(-65, 65), width / 4), 0)
    return rgba


def wheel(style: Rng, rng: Rng) -> np.ndarray:
    """A disc, nut, gear or open ring."""
    rgba, kind = blank(style.integers(30, 230) + style.integers(-25, 25, 3)), rng.integers(4)
    teeth = np.sign(np.sin(np.arange(240) * 2 * np.pi / 240 * rng.integers(6, 14)))
    outlines = oval(0, 0, 115), oval(0, 0, 120, 6), oval(0, 0, 102 + 16 * teeth, 240)
    cut_shape(rgba, outlines[kind % 3])
    if kind or rng.random() < 0.5:
        cut_shape(rgba, oval(0, 0, rng.uniform(35, 75)), 0)
    else:
        _paint(rgba, _bar(0, 0, 240, 12), 0.7 * rgba[0, 0, :3])
    if kind == 3:
        cut_shape(rgba, [(0, 0), (127, -rng.uniform(50, 120)), (127, rng.uniform(50, 120))], 0)
    return rgba


def ring(style: Rng, rng: Rng) -> np.ndarray:
    """A gasket or a frame, which is mostly hole."""
    rgba, corners = blank(style.integers(20, 200) + style.integers(-20, 40, 3)), rng.integers(3)
    for radius, opacity in ((120, 255), (rng.uniform(75, 102), 0)):
        cut_shape(rgba, oval(0, 0, radius, (48, 4, 6)[corners]), opacity)
    return rgba


def rod(style: Rng, rng: Rng) -> np.ndarray:
    """A pen, bit or bolt."""
    colour, thickness = style.integers(30, 240, 3), style.uniform(15, 55)
    rgba = blank(colour)
    cut_shape(rgba, _bar(0, 0, 240, thickness))
    cut_shape(rgba, _bar(-105, 0, 30, thickness * rng.choice([1, 1.5, 2])))
    for _ in range(rng.integers(1, 4)):
        _paint(
            rgba, _bar(rng.uniform(-115, 115), 0, rng.uniform(8, 40), 99), rng.integers(0, 255, 3)
        )
    if style.random() < 0.4:  # a thread, finer than a template's pixels
        for x in np.arange(-85, 125, pitch := style.uniform(9, 16)):
            _paint(
                rgba,
                [(x, -25), (x + pitch / 2.5, -25), (x + pitch, 25), (x + pitch / 1.7, 25)],
                0.5 * colour,
            )
    elif rng.random() < 0.5:
        _write(rgba, rng, 5, 70, 255 - colour)
    return rgba


def screw(style: Rng, rng: Rng) -> np.ndarray:
    """Bare metal, with nothing but its head and its end to say where along itself it lies."""
    colour, radius, pitch = (
        np.full(3, style.integers(90, 220)),
        style.uniform(10, 20),
        style.uniform(8, 14),
    )
    rgba = blank(colour)
    cut_shape(rgba, _bar(0, 0, 240, 2 * radius))
    cut_shape(rgba, _bar(-108, 0, 24, radius * rng.uniform(3, 5)))
    for x in np.arange(-85, 125, pitch):
        thread = np.array([(0, -1), (0.4, -1), (0.8, 1), (0.4, 1)]) * (pitch, radius) + (x, 0)
        _paint(rgba, thread, 0.5 * colour)
    return rgba


def icon(style: Rng, rng: Rng) -> np.ndarray:
    colour = style.integers(0, 200, 3) if style.random() < 0.6 else rng.integers(0, 200, 3)
    rgba = blank(colour)
    cut_shape(rgba, oval(0, 0, 120) if style.random() < 0.5 else _bar(0, 0, 240, 240))
    if rng.random() < 0.4:
        _paint(
            rgba, oval(0, 0, 75) if rng.random() < 0.5 else _bar(0, 0, 130, 130), np.full(3, 255)
        )
        ink = colour
    else:
        ink = np.full(3, 255)
    for _ in range(rng.integers(1, 4)):
        _paint(rgba, rng.uniform(-75, 75, (rng.integers(3, 5), 2)), ink)
    return rgba


def glyph(style: Rng, rng: Rng) -> np.ndarray:
    """Line art, as in a toolbar: a theme has one ink and pen, and may put it all on pale sheets."""
    ink, pen, sheets = style.integers(0, 110) + style.integers(0, 30, 3), style.integers(10, 34), []
    lines = np.zeros((SIDE, SIDE), np.uint8)
    if rng.random() < 0.6:
        sheets.append(oval(0, 0, 105) if rng.random() < 0.4 else _bar(0, 0, 180, 215))
        cv2.polylines(lines, [np.int32(sheets[0] + _MIDDLE)], True, 255, int(pen))
    reach = 55 if sheets else 100
    for kind in rng.integers(3, size=rng.integers(1, 4)):
        points = np.int32(_MIDDLE + reach * rng.integers(-2, 3, (rng.integers(2, 5), 2)) / 2)
        if kind == 0:
            corner = _MIDDLE - reach, _MIDDLE + reach
            cv2.putText(lines, rng.choice(_LETTERS), corner, 0, reach / 12, 255, int(pen))
        for y in range(-reach, reach + 1, 2 * pen + 14) if kind == 1 else ():
            ends = (_MIDDLE - reach, _MIDDLE + y), (int(rng.choice(points[:, 0])), _MIDDLE + y)
            cv2.line(lines, *ends, 255, int(pen))
        if kind == 2:
            cv2.polylines(lines, [points], False, 255, int(pen))
    rgba = blank(ink)
    rgba[..., 3] = lines
    for sheet in sheets if style.random() < 0.5 else ():
        cut_shape(rgba, sheet)
        rgba[(lines == 0) & (rgba[..., 3] > 0), :3] = style.integers(200, 256, 3)
    return rgba


def label(style: Rng, rng: Rng) -> np.ndarray:
    """A word, alone or on a button. Its neighbours are made of the same letters."""
    ground, height, button = style.integers(0, 256, 3), style.uniform(34, 70), style.random() < 0.5
    ground = ground if button else np.full(3, 255 - style.integers(30))
    font, pen, length = style.choice([0, 2, 3]), style.integers(1, 3), style.integers(5, 14)
    text = "".join(rng.choice(list("aabcdeeeghiilmnnoprssttu "), length)).strip().capitalize()
    (width, _), _ = cv2.getTextSize(text, int(font), 1, int(pen))
    size = min((170 if button else 236) / width, height / (45 if button else 30))
    rgb = np.full((SIDE, SIDE, 3), ground, np.uint8)
    corner, ink = (
        (round(_MIDDLE - size * width / 2), round(_MIDDLE + 8 * size)),
        ground.mean() < 128,
    )
    cv2.putText(rgb, text, corner, int(font), size, (255 * int(ink),) * 3, int(pen), cv2.LINE_AA)
    rgba = np.dstack([rgb, 0 * rgb[..., 0]])
    cut_shape(rgba, _bar(0, 0, 240, height))
    return rgba


def packet(style: Rng, rng: Rng) -> np.ndarray:
    """One brand's packets share their colour and a logo."""
    rgba, width = blank(style.integers(40, 250, 3)), style.uniform(120, 240)
    cut_shape(rgba, _bar(0, 0, width, 240))
    for source, count in ((style, 3), (rng, rng.integers(3, 14))):
        for _ in range(count):
            place = source.uniform(-100, 100, 2)
            _paint(rgba, place + source.uniform(-40, 40, (4, 2)), source.integers(0, 255, 3))
    for y in rng.uniform(-90, 110, 3):
        _write(rgba, rng, y, 0.8 * width, rng.integers(0, 90, 3))
    return rgba


def seed(style: Rng, rng: Rng) -> np.ndarray:
    """Plump and mottled, with a glint. Its outline, size and shade vary from one to the next."""
    colour = style.uniform(30, 230) * np.exp(style.normal(0, 0.3, 3))
    rgba, angles = blank(colour.clip(0, 255)), np.linspace(0, 2 * np.pi, 48, endpoint=False)
    lobes = style.normal(0, 0.04, (4, 2)) + rng.normal(0, style.uniform(0.005, 0.03), (4, 2))
    turns = np.outer(angles, range(2, 6))
    radii = 1 + np.cos(turns) @ lobes[:, 0] + np.sin(turns) @ lobes[:, 1]
    axes = 90 * np.array([1, style.uniform(0.4, 1)]) * np.exp(rng.normal(0, 0.07, 2))
    cut_shape(rgba, (oval(0, 0, radii) * axes).clip(-125, 125))
    depth = np.sqrt(cv2.distanceTransform(rgba[..., 3], cv2.DIST_L2, 3))
    slope = np.tensordot(rng.normal(0, 1, 2), np.gradient(cv2.blur(depth, (15, 15))), 1)
    cells = int(style.integers(4, 40))
    mottle = cv2.resize(rng.standard_normal((cells, cells)), (SIDE, SIDE)) * style.uniform(0, 0.25)
    light = (0.65 + 0.45 * depth / depth.max() + slope + mottle) * np.exp(rng.normal(0, 0.12))
    y, x = np.indices((SIDE, SIDE)) - _MIDDLE - rng.normal(0, 20, (2, 1, 1))
    glint = style.uniform(0, 150) * np.exp(-(x * x + y * y) / 300)
    own = colour * np.exp(rng.normal(0, 0.05, 3))
    rgba[..., :3] = (light[..., None] * own + glint[..., None]).clip(0, 255)
    return rgba


def twin_of(rgba: np.ndarray, relation: str, step: int, rng: Rng) -> np.ndarray:
    """A look-alike of a sprite, which teaching must tell from it."""
    if relation == "mirror":
        return rgba[:, ::-1].copy()
    if relation == "part":
        x, y, width, height = cv2.boundingRect(rgba[..., 3])
        twin, kept = rgba.copy(), 0.78**step
        twin[
            np.s_[y + round(kept * height) :, :, 3]
            if height >= width
            else np.s_[:, x + round(kept * width) :, 3]
        ] = 0
        return twin
    if relation in ("size", "length"):
        factor = rng.uniform(1.2, 1.35) ** step
        tall = (rgba[..., 3] > 0).any(1).sum() > (rgba[..., 3] > 0).any(0).sum()
        fx, fy = (factor, factor) if relation == "size" else np.roll((factor, 1), int(tall))
        return cv2.resize(rgba, None, fx=fx, fy=fy)
    twin = rgba.copy()
    if relation == "colour":
        twin[..., :3] = 0.6 * twin[..., :3] + 0.4 * np.roll((255, 90, 0), step)
    else:
        y, x = rng.choice(np.argwhere(cv2.erode(rgba[..., 3], np.ones((13, 13))))) - _MIDDLE
        _paint(
            twin,
            oval(x, y, rng.uniform(18, 26)),
            (rgba[_MIDDLE + y, _MIDDLE + x, :3] + 128.0) % 256,
        )
    return twin


def relief_heights(rng: Rng) -> np.ndarray:
    """The heights of a numeral and a few strokes."""
    heights = np.zeros((SIDE, SIDE), np.uint8)
    text, place = "".join(rng.choice(_LETTERS, 2)), rng.integers((40, 130), (80, 180)).tolist()
    cv2.putText(heights, text, place, 0, rng.uniform(2, 3.5), 1, int(rng.integers(5, 14)))
    cv2.polylines(heights, list(np.int32(rng.uniform(45, 210, (4, 3, 2)))), False, 1, 3)
    return cv2.GaussianBlur(np.float32(heights), (0, 0), 1.6)


def recoloured(rgba: np.ndarray) -> list[np.ndarray]:
    """The same shape and print in plainly other colours, which is another thing."""
    own = np.array(cv2.mean(rgba[..., :3], rgba[..., 3])[:3])
    shifts = 130 * (np.eye(3) - 0.5)[np.argsort(own)[:2]] - (own - own.mean())
    return [
        np.dstack([(rgba[..., :3] + shift).clip(0, 255), rgba[..., 3]]).astype(np.uint8)
        for shift in shifts
    ]


def difference(a: np.ndarray, b: np.ndarray) -> float:
    """The share of two sprites' pixels that differ."""
    either = (a[..., 3] > 0) | (b[..., 3] > 0)
    return float((cv2.absdiff(a, b).max(2) > 40)[either].mean())
