"""Laying sprites out in a scene, and taking its labelled picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from sprites import SIDE, Rng

import sightword
from sightword.teaching.clutter import draw_clutter


@dataclass
class Camera:
    """How a job's pictures are taken. A screen has no depth or noise."""

    screen: bool
    scale: float
    moves: float
    ground: np.ndarray
    cluttered: bool
    bends: bool = False
    relief: float = 0.5
    upright: bool = False
    turns: bool = True

    def photo(
        self, things: list[tuple[str, np.ndarray]], layout: str, rng: Rng, *, new: bool
    ) -> sightword.Sample:
        scale = self.scale * np.exp(new * self.moves * rng.uniform(-1, 1))
        size = np.array([800, 600] if scale * SIDE < 40 else [640, 480])
        ground = self.ground + (new * self.moves > 0) * rng.normal(0, 25, 3)
        rgb = np.full((*size[::-1], 3), ground, np.float32)
        if self.cluttered:
            busy = draw_clutter(size[0], np.array([ground]), rng)[: size[1]]
            rgb += rng.uniform(0.2, 1) * (busy - rgb)
        tilt = 1 - new * self.moves * rng.uniform(0, 0.5)
        owners, turn, areas = np.full(size[::-1], -1), rng.uniform(0, 360) * self.turns, []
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
                angle = turn + rng.normal(0, 0.7) * self.turns
            else:
                places = rng.uniform(0.05, 0.95, (12, 2)) * size
                angle = rng.uniform(0, 360) * (self.turns and not self.upright)
            areas.append(self._lay(rgb, owners, number, sprite, places, angle, scale, tilt, layout))
        if self.bends and new:
            rgb, owners = _bent(rgb, owners, scale * SIDE, rng)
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
