"""Composed jobs of print that was seen once: packs before a poor camera, and words on a page.

Patches find both, and the pixels match neither well. In text, they also agree by chance.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from compose_clutter import backgrounds
from drawn_jobs import crop
from PIL import Image, ImageDraw, ImageFont
from spoiling import compressed, shaded, shaken, tinted
from sprites import Rng

import sightword
from sightword import boxes

_SIZE = 640, 480
_LETTERS = list("eeeeetttaaaooiinnsshhrrddllcumwfgypbvk")
_SKIN = 190, 140, 115
_PRINT = 280  # pixels across a carton's pictures
_FRONT = np.array([(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1)]) / 2
_TURNS = (0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)
_FACES = np.array([_FRONT @ cv2.Rodrigues(np.pi / 2 * np.array(axis))[0] for axis in _TURNS])


def pack_job(
    data: Path, number: int, scenes: int
) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """Cartons with Caltech's pictures on them. Each is taught from its front or from a corner, and
    then seen from a little aside, held and badly lit."""
    rng, grounds = np.random.default_rng([12, number]), backgrounds(data, 12)
    paths, taught = sorted((data / "caltech-101").glob("[a-z]*/*.jpg")), 1 + number % 3
    cartons = [_Carton.drawn(paths, rng) for _ in range(taught + 5)]
    usual = cv2.Rodrigues(np.array([-0.7, 0.5, 0.3]) * (number % 5 > 1))[0]

    def photo(shown: list[int], side: float, roughness: float) -> sightword.Sample:
        rgb = np.float32(grounds[rng.integers(len(grounds))].resize(_SIZE))
        places = rng.permutation([(160, 130), (480, 130), (160, 350), (480, 350)])
        names, xyxy = [], []
        for which, place in zip(shown, places if shown[1:] else [(320, 240)], strict=False):
            aside = roughness * rng.normal(0, (0.3, 0.3, rng.choice([0.2, 1])))
            turn = cv2.Rodrigues(aside)[0] @ usual
            box = cartons[which].lay(rgb, turn, place, side, roughness, rng)
            names, xyxy = (
                names + [f"thing {which}"] * (which < taught),
                xyxy + [box] * (which < taught),
            )
        return sightword.Sample(_through_camera(rgb, roughness, rng), names, xyxy)

    lessons = [photo([which], 260, 0) for which in range(taught)]
    lessons = [crop(lesson, 0) for lesson in lessons] if number % 4 else lessons
    shown = []
    for _ in range(scenes):
        count = rng.choice([1, 4])
        own, others = rng.integers(taught, size=count), rng.integers(taught, len(cartons), count)
        side = rng.uniform(130, 280) if count == 1 else rng.uniform(60, 150)
        shown.append(photo(np.where(rng.random(count) < 0.6, own, others).tolist(), side, 1))
    return sightword.Dataset(lessons), shown


class _Carton(NamedTuple):
    """Its sides, whose front has an area of one, and a picture for each of `_FACES`."""

    sides: np.ndarray
    pictures: list[np.ndarray]

    @classmethod
    def drawn(cls, paths: list[Path], rng: Rng) -> "_Carton":
        width, colour = rng.uniform(1, 1.4), tuple(rng.integers(256, size=3))
        sides, pictures = np.array([width, 1 / width, rng.uniform(0.15, 0.6)]), []
        for corners in _FACES * sides:
            size = np.int32(_PRINT * np.linalg.norm(corners[[1, 3]] - corners[0], axis=1))
            face = Image.new("RGB", size.tolist(), colour)
            for _ in range(3):
                part = np.int32(size * rng.uniform(0.4, 0.8, 2))
                picture = Image.open(paths[rng.integers(len(paths))]).resize(part.tolist())
                face.paste(picture, rng.integers(size - part).tolist())
            for at in rng.uniform(0, (0.5, 0.9), (4, 2)) * size:
                font, ink = ImageFont.load_default(rng.uniform(12, 40)), rng.integers(256, size=3)
                ImageDraw.Draw(face).text(at.tolist(), _words(2, rng).title(), tuple(ink), font)
            pictures.append(np.float32(face))
        return cls(sides, pictures)

    def lay(
        self, rgb: np.ndarray, turn: np.ndarray, place: tuple, side: float, glare: float, rng: Rng
    ) -> np.ndarray:
        """Paint it in perspective, each face in its own light. Returns its box."""
        in_space = _FACES * self.sides @ turn.T
        points = np.float32(place + side * in_space[..., :2] / (1 + in_space[..., 2:] / 3.5))
        for face, corners in zip(self.pictures, points, strict=True):
            if cv2.contourArea(corners, oriented=True) > 0:
                size = face.shape[1::-1]
                waves = cv2.resize(rng.standard_normal((3, 3), np.float32), size)[..., None]
                face = face * np.float32(rng.uniform(0.65, 1.1))
                face += (255 - face) * (glare * rng.uniform(0, 0.3) * (0.6 + waves)).clip(0, 0.8)
                matrix = cv2.getPerspectiveTransform(
                    boxes.corners(np.float32([0, 0, *size])), corners
                )
                face = cv2.GaussianBlur(face, (0, 0), 0.4 * _PRINT / side)
                cv2.warpPerspective(face, matrix, _SIZE, rgb, borderMode=cv2.BORDER_TRANSPARENT)
        corner = points[0, rng.integers(4)]
        for _ in range(rng.integers(5) * (rng.random() < 0.5 * glare)):  # fingers
            tip = corner + (place - corner) * rng.uniform(0.2, 0.6) + rng.normal(0, 0.1 * side, 2)
            cv2.line(rgb, np.int32(2 * corner - tip), np.int32(tip), _SKIN, round(side / 8))
        return boxes.clipped(boxes.bounds(points.reshape(-1, 2)), _SIZE)


def _through_camera(rgb: np.ndarray, roughness: float, rng: Rng) -> np.ndarray:
    chroma = np.exp(roughness * rng.normal(-0.2, 0.35))
    rgb = cv2.transform(rgb, chroma * np.eye(3) + (1 - chroma) / 3).clip(0, 255)
    rgb = np.uint8(255 * (rgb / 255) ** np.exp(roughness * rng.normal(0, 0.3)))
    for spoiler in (tinted, shaded, shaken, compressed):
        if rng.random() < 0.35 * roughness:
            rgb = spoiler(rgb, rng).clip(0, 255).astype(np.uint8)
    return rgb


def page_job(number: int, scenes: int) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """A word, a line or a few lines, cut from a scanned page and sought on others."""
    rng = np.random.default_rng([13, number])
    size, paper = rng.uniform(13, 34), np.float32(rng.uniform(170, 250) + rng.normal(0, 5, 3))
    font, pitch = ImageFont.load_default(size), round(size * rng.uniform(1.25, 1.9))
    lines, words = ((1, 1), (1, 2), (2, 2), (3, 2))[number % 4]
    excerpt = [_words(words, rng, 4) for _ in range(lines)]
    width = round(max(map(font.getlength, excerpt)))

    def page(copies: int, turn: float) -> sightword.Sample:
        sheet, xyxy = Image.new("L", _SIZE), []
        pen = ImageDraw.Draw(sheet)
        for y in range(0, _SIZE[1], pitch):
            pen.text((-rng.uniform(0, 40), y), _words(30, rng), 255, font)
        for y in pitch * (
            1 + lines * rng.permutation(max(_SIZE[1] // pitch // lines - 2, 1))[:copies]
        ):
            x = rng.uniform(20, _SIZE[0] - width - 20)
            xyxy.append((x - 2, y, x + width + 2, y + (lines - 1) * pitch + 1.25 * size))
            pen.rectangle((x - size / 3, y, x + width + size / 3, y + lines * pitch), 0)
            for i, line in enumerate(excerpt):
                pen.text((x, y + i * pitch), line, 255, font)
        matrix = cv2.getRotationMatrix2D(np.divide(_SIZE, 2), turn, 1)
        ink = cv2.GaussianBlur(cv2.warpAffine(np.float32(sheet), matrix, _SIZE), (0, 0), 0.6)
        rgb = paper * (1 - ink[..., None] / 255 * rng.uniform(0.7, 0.9))
        rgb += rng.uniform(0.5, 3) * rng.standard_normal(rgb.shape, np.float32)
        corners = boxes.carried(boxes.corners(np.reshape(xyxy, (-1, 4))), matrix[None])
        return sightword.Sample(
            np.uint8(rgb.clip(0, 255)), ["text"] * len(xyxy), boxes.bounds(corners)
        )

    lesson = page(1, 0)
    shown = [page(rng.integers(4), rng.normal(0, 2)) for _ in range(scenes)]
    return sightword.Dataset([crop(lesson, 0) if number % 5 else lesson]), shown


def _words(count: int, rng: Rng, shortest: int = 2) -> str:
    return " ".join("".join(rng.choice(_LETTERS, n)) for n in rng.integers(shortest, 9, count))
