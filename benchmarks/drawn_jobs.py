"""Drawn jobs of the kinds that the real photos lack: rigid parts, look-alikes, crowds and screens.

A job's objects come from one family. It teaches a few, and its scenes also hold others that look
like them and must not be reported.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

import sightword
from sightword import boxes
from sightword.teaching.clutter import draw_clutter

_SIDE = 256  # of the square that a sprite is drawn in
_MIDDLE = _SIDE // 2
_LETTERS = list("ABCDEFGHJKLMNPRSTUVWXYZ2345789")
Rng = np.random.Generator


def _blank(colour: np.ndarray) -> np.ndarray:
    return np.full((_SIDE, _SIDE, 4), (*colour, 0), np.uint8)


def _shape(rgba: np.ndarray, points: np.ndarray, opacity: int = 255) -> None:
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


def _oval(x: float, y: float, radius: float | np.ndarray, count: int = 48) -> np.ndarray:
    angles = np.arange(count) * 2 * np.pi / count
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def _bar(x: float, y: float, width: float, height: float) -> np.ndarray:
    return boxes.corners(boxes.around(np.array([x, y]), np.array([width, height])))


def bracket(style: Rng, rng: Rng) -> np.ndarray:
    rgba = _blank(style.integers(40, 210) + style.integers(-25, 25, 3))
    width = rng.uniform(35, 70)
    _shape(rgba, _bar(0, 0, width, rng.uniform(150, 230)))
    for _ in range(rng.integers(1, 4)):
        length, y = rng.uniform(50, 110), rng.uniform(-80, 80)
        _shape(rgba, _bar(rng.choice([-0.5, 0.5]) * length, y, length, rng.uniform(30, 70)))
    for _ in range(rng.integers(3)):
        _shape(rgba, _oval(0, rng.uniform(-65, 65), width / 4), 0)
    return rgba


def wheel(style: Rng, rng: Rng) -> np.ndarray:
    """A disc, nut, gear or open ring."""
    rgba, kind = _blank(style.integers(30, 230) + style.integers(-25, 25, 3)), rng.integers(4)
    teeth = np.sign(np.sin(np.arange(240) * 2 * np.pi / 240 * rng.integers(6, 14)))
    outlines = _oval(0, 0, 115), _oval(0, 0, 120, 6), _oval(0, 0, 102 + 16 * teeth, 240)
    _shape(rgba, outlines[kind % 3])
    if kind or rng.random() < 0.5:
        _shape(rgba, _oval(0, 0, rng.uniform(35, 75)), 0)
    else:
        _paint(rgba, _bar(0, 0, 240, 12), 0.7 * rgba[0, 0, :3])
    if kind == 3:
        _shape(rgba, [(0, 0), (127, -rng.uniform(50, 120)), (127, rng.uniform(50, 120))], 0)
    return rgba


def rod(style: Rng, rng: Rng) -> np.ndarray:
    """A pen, bit or bolt."""
    colour, thickness = style.integers(30, 240, 3), style.uniform(15, 55)
    rgba = _blank(colour)
    _shape(rgba, _bar(0, 0, 240, thickness))
    _shape(rgba, _bar(-105, 0, 30, thickness * rng.choice([1, 1.5, 2])))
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
    rgba = _blank(colour)
    _shape(rgba, _bar(0, 0, 240, 2 * radius))
    _shape(rgba, _bar(-108, 0, 24, radius * rng.uniform(3, 5)))
    for x in np.arange(-85, 125, pitch):
        thread = np.array([(0, -1), (0.4, -1), (0.8, 1), (0.4, 1)]) * (pitch, radius) + (x, 0)
        _paint(rgba, thread, 0.5 * colour)
    return rgba


def icon(style: Rng, rng: Rng) -> np.ndarray:
    colour = style.integers(0, 200, 3) if style.random() < 0.6 else rng.integers(0, 200, 3)
    rgba = _blank(colour)
    _shape(rgba, _oval(0, 0, 120) if style.random() < 0.5 else _bar(0, 0, 240, 240))
    if rng.random() < 0.4:
        _paint(
            rgba, _oval(0, 0, 75) if rng.random() < 0.5 else _bar(0, 0, 130, 130), np.full(3, 255)
        )
        ink = colour
    else:
        ink = np.full(3, 255)
    for _ in range(rng.integers(1, 4)):
        _paint(rgba, rng.uniform(-75, 75, (rng.integers(3, 5), 2)), ink)
    return rgba


def packet(style: Rng, rng: Rng) -> np.ndarray:
    """One brand's packets share their colour and a logo."""
    rgba, width = _blank(style.integers(40, 250, 3)), style.uniform(120, 240)
    _shape(rgba, _bar(0, 0, width, 240))
    for source, count in ((style, 3), (rng, rng.integers(3, 14))):
        for _ in range(count):
            place = source.uniform(-100, 100, 2)
            _paint(rgba, place + source.uniform(-40, 40, (4, 2)), source.integers(0, 255, 3))
    for y in rng.uniform(-90, 110, 3):
        _write(rgba, rng, y, 0.8 * width, rng.integers(0, 90, 3))
    return rgba


FAMILIES: tuple[Callable[[Rng, Rng], np.ndarray], ...] = bracket, wheel, rod, icon, packet
# Screens are full of things with one outline and colour, and so are boxes of screws.
_ICONS, _SCREWS = range(50, 59), range(59, 65)
RELATIONS = "apart", "size", "mark", "mirror", "length", "colour", "alone"


def _twin(rgba: np.ndarray, relation: str, step: int, rng: Rng) -> np.ndarray:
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
            _oval(x, y, rng.uniform(18, 26)),
            (rgba[_MIDDLE + y, _MIDDLE + x, :3] + 128.0) % 256,
        )
    return twin


@dataclass
class _Camera:
    """How a job's pictures are taken. A screen has no depth, noise or turns."""

    screen: bool
    scale: float
    moves: float
    ground: np.ndarray
    cluttered: bool
    bends: bool = False
    relief: float = 0.5
    upright: bool = False

    def photo(
        self, things: list[tuple[str, np.ndarray]], layout: str, rng: Rng, *, new: bool
    ) -> sightword.Sample:
        scale = self.scale * np.exp(new * self.moves * rng.uniform(-1, 1))
        size = np.array([800, 600] if scale * _SIDE < 40 else [640, 480])
        ground = self.ground + (new * self.moves > 0) * rng.normal(0, 25, 3)
        rgb = np.full((*size[::-1], 3), ground, np.float32)
        if self.cluttered:
            busy = draw_clutter(size[0], np.array([ground]), rng)[: size[1]]
            rgb += rng.uniform(0.2, 1) * (busy - rgb)
        tilt = 1 - new * self.moves * rng.uniform(0, 0.5)
        owners, turn, areas = np.full(size[::-1], -1), rng.uniform(0, 360) * (not self.screen), []
        for number, (_, sprite) in enumerate(things):
            if layout == "rows":
                x, y, width, height = cv2.boundingRect(sprite[..., 3])
                across = 1 if width > 3 * height else 4
                pitch = scale * np.array([width, height]) * (1.03, 1.03 + 0.7 * (across == 1))
                offset = pitch * (
                    number % across - across / 2 + 0.5,
                    number // across - len(things) / across / 2,
                )
                places = [
                    size / 2 + cv2.getRotationMatrix2D((0, 0), turn, 1)[:, :2] @ offset * (1, tilt)
                ]
                angle = turn + rng.normal(0, 0.7) * (not self.screen)
            else:
                places = rng.uniform(0.05, 0.95, (12, 2)) * size
                angle = rng.uniform(0, 360) * (not self.screen and not self.upright)
            areas.append(self._lay(rgb, owners, number, sprite, places, angle, scale, tilt, layout))
        if self.bends and new:
            rgb, owners = _bent(rgb, owners, scale * _SIDE, rng)
        if not self.screen:
            rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.0)) * rng.uniform(0.75, 1.15)
            rgb += rng.uniform(1, 4) * rng.standard_normal(rgb.shape, np.float32)

        names, xyxy, ignore = [], [], []
        for number, ((name, _), area) in enumerate(zip(things, areas, strict=True)):
            own = (owners == number).view(np.uint8)
            x, y, width, height = cv2.boundingRect(own)
            if name and width:
                clear = own.sum() > 0.7 * area
                (xyxy if clear else ignore).append((x, y, x + width, y + height))
                names += [name] * int(clear)
        return sightword.Sample(rgb.clip(0, 255).astype(np.uint8), names, xyxy, ignore=ignore)

    def _lay(self, rgb, owners, number, sprite, places, angle, scale, tilt, layout) -> float:
        """At the first place that is free enough. Returns the area that the whole sprite has."""
        small = cv2.resize(sprite, None, fx=2 * scale, fy=2 * scale, interpolation=cv2.INTER_AREA)
        reach, middle = int(0.37 * max(small.shape)) + 6, np.array(small.shape[1::-1]) / 2 - 0.5
        matrix = cv2.getRotationMatrix2D(middle.tolist(), angle, 1) * [[1], [tilt]]
        matrix[:, 2] = 2 * reach - 0.5 - matrix[:, :2] @ middle
        turned = cv2.warpAffine(
            small, matrix, (4 * reach,) * 2, borderValue=(*small[0, 0, :3].tolist(), 0)
        )
        turned = cv2.resize(turned, (2 * reach,) * 2, interpolation=cv2.INTER_AREA).astype(
            np.float32
        )
        alpha, paint, depth = turned[..., 3] / 255, turned[..., :3], float(not self.screen)
        soft = cv2.GaussianBlur(alpha, (0, 0), 1.5)
        paint *= (
            1 + depth * self.relief * (cv2.Sobel(soft, -1, 0, 1) + cv2.Sobel(soft, -1, 1, 0)) / 8
        )[..., None]
        for x, y in np.int32(places) - reach:
            there = np.s_[max(y, 0) : max(y + 2 * reach, 0), max(x, 0) : max(x + 2 * reach, 0)]
            rows, columns = owners[there].shape
            here = np.s_[max(-y, 0) : max(-y, 0) + rows, max(-x, 0) : max(-x, 0) + columns]
            solid = alpha[here] > 0.5
            covered = (owners[there][solid] >= 0).sum() / (alpha > 0.5).sum()
            whole = layout != "apart" or solid.sum() == (alpha > 0.5).sum()
            if whole and covered <= {"apart": 0, "heap": 0.25, "rows": 1}[layout]:
                rgb[there] *= 1 - 0.3 * depth * np.roll(soft, 2, (0, 1))[here][..., None]
                rgb[there] += alpha[here][..., None] * (paint[here] - rgb[there])
                owners[there][solid] = number
                break
        return float((alpha > 0.5).sum())


def _bent(
    rgb: np.ndarray, owners: np.ndarray, side: float, rng: Rng
) -> tuple[np.ndarray, np.ndarray]:
    """As soft packets and solid things look: unevenly stretched, and unevenly lit."""
    size, cells = owners.shape[::-1], (np.array(owners.shape) / (0.45 * side)).astype(int) + 2
    waves = cv2.resize(
        rng.standard_normal((*cells, 3), np.float32), size, interpolation=cv2.INTER_CUBIC
    )
    places = np.float32(np.indices(size).T + waves[..., :2] * side * rng.uniform(0.01, 0.045))
    rgb = cv2.remap(rgb, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    owners = cv2.remap(np.float32(owners), places, None, cv2.INTER_NEAREST, borderValue=-1)
    return rgb * np.exp(rng.uniform(0, 0.3) * (waves[..., 2:] - 1)), owners


def drawn_job(number: int, scenes: int) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """What to teach, and the scenes to search."""
    rng = np.random.default_rng([7, number])
    family, relation = FAMILIES[number % len(FAMILIES)], RELATIONS[number % len(RELATIONS)]
    if number >= len(FAMILIES) * len(RELATIONS):
        family, relation = (
            (rod, bracket, rod, icon, packet)[number % 5],
            ("part", "alone")[number % 5 > 2],
        )
    if number in _SCREWS:
        family, relation = screw, "part"
    if number in _ICONS:
        family, relation = icon, ("alone", "apart", "colour")[number % 3]
    if relation == "mirror" and family in (wheel, rod):  # their mirror images are themselves
        relation = "size"
    sprites = [family(np.random.default_rng([8, number]), rng) for _ in range(12)]
    taught = sprites[: {"alone": 1, "apart": 3}.get(relation, 1)]
    if relation not in ("alone", "apart"):
        taught += [_twin(taught[0], relation, step, rng) for step in (1, 2)][
            : 1 + (relation != "mirror")
        ]
    unlike = 0.1 if family is icon else 0.3  # a glyph is small, and all that tells icons apart
    others = [s for s in sprites[3:] if min(_difference(s, own) for own in sprites[:3]) > unlike]
    others += [] if relation == "colour" else _recoloured(taught[0])
    named = [(f"thing {i}", sprite) for i, sprite in enumerate(taught)]

    smallest = {rod: 100, screw: 70, packet: 60, bracket: 50}.get(family, 20)
    side = np.exp(rng.uniform(np.log(smallest), np.log(1.4 * smallest + 80)))
    ground = (taught[0][0, 0, :3].mean() + rng.uniform(70, 186) + rng.normal(0, 12, 3)) % 256
    moves = 0.0 if relation in ("size", "length", "part") or rng.random() < 0.4 else 0.4
    camera = _Camera(
        family is icon,
        side / _SIDE,
        moves,
        ground,
        rng.random() < 0.3,
        family is packet and moves > 0,
    )
    camera.relief = rng.uniform(0, 1.3)
    lessons = [camera.photo(named * 2, "apart", rng, new=False) for _ in range(rng.integers(1, 3))]
    if (rng.random() < 0.5 or number in _ICONS) and number not in _SCREWS:
        scale = camera.scale * (1.6 if moves and side > 35 else 1)
        upright = replace(camera, scale=scale, cluttered=False, upright=True)
        lessons = [crop(upright.photo([thing], "apart", rng, new=False), 0) for thing in named]

    shown = []
    for _ in range(scenes):
        layout = rng.choice(["apart", "heap", "rows"], p=[0.4, 0.35, 0.25])
        count = int(np.clip(900 / side, 4, 16))
        pool = named * 2 + [("", others[i]) for i in rng.permutation(len(others))[: 2 * len(named)]]
        if rng.random() < 0.2 and others:
            pool = [("", sprite) for sprite in others]
        things = [pool[i] for i in rng.integers(len(pool), size=count)]
        things = [named[rng.integers(len(named))]] * count if layout == "rows" else things
        shown.append(camera.photo(things, layout, rng, new=True))
    return sightword.Dataset(lessons), shown


def token_job(number: int, scenes: int) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """Stamped tokens and tablets of one outline, which differ in their relief and little else.
    Each copy catches the light in its own way, and the scenes have another camera's colours."""
    rng = np.random.default_rng([10, number])
    outline = _oval(0, 0, 120, (48, 48, 6)[number % 3])
    metals = rng.integers(110, 210) + rng.integers(-45, 45, (1 + number % 2, 3))
    reliefs = [_relief(rng) for _ in range(3 + number % 4 + 1)]  # the last is not taught

    def token(which: int, tint: np.ndarray) -> tuple[str, np.ndarray]:
        rgba, angle = _blank(np.zeros(3)), rng.uniform(0, 2 * np.pi)
        _shape(rgba, outline)
        slope = np.tensordot([np.cos(angle), np.sin(angle)], np.gradient(reliefs[which]), 1)
        light = np.exp(rng.normal(0, 0.2)) * (1 + rng.uniform(0.6, 2.5) * slope)
        colour = metals[which % len(metals)] * tint * np.exp(rng.normal(0, 0.04, 3))
        rgba[..., :3] = (light[..., None] * colour).clip(0, 255)
        return f"thing {which}" * int(which < len(reliefs) - 1), rgba

    camera = _Camera(False, rng.uniform(0.25, 0.5), 0.4, rng.uniform(20, 80, 3), False)
    lessons = [
        camera.photo(
            [token(i, np.ones(3)) for i in range(len(reliefs) - 1)], "apart", rng, new=False
        )
        for _ in range(1 + number % 3)
    ]
    shown = []
    for _ in range(scenes):
        tint = np.exp(rng.normal(0, 0.12, 3))
        things = [token(which, tint) for which in rng.integers(len(reliefs), size=8)]
        elsewhere = replace(camera, ground=rng.uniform(30, 220) + rng.normal(0, 15, 3))
        shown.append(elsewhere.photo(things, rng.choice(["apart", "heap"]), rng, new=True))
    return sightword.Dataset(lessons), shown


def _relief(rng: Rng) -> np.ndarray:
    """The heights of a numeral and a few strokes."""
    heights = np.zeros((_SIDE, _SIDE), np.uint8)
    text, place = "".join(rng.choice(_LETTERS, 2)), rng.integers((40, 130), (80, 180)).tolist()
    cv2.putText(heights, text, place, 0, rng.uniform(2, 3.5), 1, int(rng.integers(5, 14)))
    cv2.polylines(heights, list(np.int32(rng.uniform(45, 210, (4, 3, 2)))), False, 1, 3)
    return cv2.GaussianBlur(np.float32(heights), (0, 0), 1.6)


def coil_job(
    folder: Path, number: int, scenes: int
) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """Real objects taught from one or two crops, then seen a little turned, among others.

    These are the second fifty of COIL-100, since clutter50 has the first.
    """
    rng = np.random.default_rng([9, number])
    chosen, front = 51 + rng.permutation(50), 5 * int(rng.integers(72))

    def sprite(which: int, turn: int) -> np.ndarray:
        rgb = sightword.read_image(folder / f"obj{which:03}" / f"{(front + turn) % 360:03}.jpg")
        solid = cv2.morphologyEx((rgb.max(2) > 48).view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5)))
        outline = max(
            cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0],
            key=cv2.contourArea,
        )
        alpha = cv2.erode(cv2.drawContours(0 * solid, [outline], 0, 255, -1), np.ones((3, 3)))
        return cv2.resize(np.dstack([rgb, alpha]), (_SIDE, _SIDE))

    taught, ground = chosen[: 1 + number % 4], rng.uniform(60, 240) + rng.normal(0, 10, 3)
    studio, turns = _Camera(True, 0.5, 0, ground, False), (0, 30)[: 1 + number % 2]
    things = [(f"thing {which}", sprite(which, turn)) for which in taught for turn in turns]
    lessons = [crop(studio.photo([thing], "apart", rng, new=False), 0) for thing in things]
    camera, shown = _Camera(False, rng.uniform(0.3, 0.55), 0.35, ground, True, True), []
    for _ in range(scenes):
        present = [*rng.choice(taught, rng.integers(5)), *rng.choice(chosen[len(taught) :], 4)]
        things = [
            (f"thing {w}" * int(w in taught), sprite(w, 5 * int(rng.integers(-6, 7))))
            for w in rng.permutation(present)
        ]
        shelf = rng.random() < 0.3 and [thing for thing in things if thing[0]][:1] * 8
        shown.append(camera.photo(shelf or things, "rows" if shelf else "heap", rng, new=True))
    return sightword.Dataset(lessons), shown


def _recoloured(rgba: np.ndarray) -> list[np.ndarray]:
    """The same shape and print in plainly other colours, which is another thing."""
    own = np.array(cv2.mean(rgba[..., :3], rgba[..., 3])[:3])
    shifts = 130 * (np.eye(3) - 0.5)[np.argsort(own)[:2]] - (own - own.mean())
    return [
        np.dstack([(rgba[..., :3] + shift).clip(0, 255), rgba[..., 3]]).astype(np.uint8)
        for shift in shifts
    ]


def _difference(a: np.ndarray, b: np.ndarray) -> float:
    """The share of two sprites' pixels that differ."""
    either = (a[..., 3] > 0) | (b[..., 3] > 0)
    return float((cv2.absdiff(a, b).max(2) > 40)[either].mean())


def crop(sample: sightword.Sample, row: int) -> sightword.Sample:
    """One box of a photo, as a portrait."""
    x0, y0, x1, y1 = sample.xyxy[row].clip(0).round().astype(int)
    rgb = sample.read()[y0:y1, x0:x1]
    return sightword.Sample(rgb, sample.names[row], (0, 0, *rgb.shape[1::-1]), portrait=True)
