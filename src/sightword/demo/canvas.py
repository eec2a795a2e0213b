"""An anti-aliased drawing surface for RGBA cut-outs."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

Colour = str | tuple[int, ...]
Box = tuple[float, float, float, float]
Points = Iterable[Iterable[float]]


@lru_cache(maxsize=128)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class Canvas:
    """Takes coordinates in output pixels, but draws larger, as Pillow's shapes are jagged."""

    def __init__(self, width: int, height: int, oversample: int = 4) -> None:
        self.size, self._k = (width, height), oversample
        self._image = Image.new("RGBA", (width * oversample, height * oversample))
        self._draw = ImageDraw.Draw(self._image)

    def _scaled(self, points: Any) -> list[float]:
        return (np.array(list(points), float).ravel() * self._k).round().tolist()

    def _style(self, fill: Colour | None, edge: Colour | None, width: float) -> dict[str, Any]:
        return {"fill": fill, "outline": edge, "width": round(width * self._k)}

    def rect(
        self,
        box: Box,
        fill: Colour | None,
        radius: float = 0,
        edge: Colour | None = None,
        width: float = 1,
    ) -> None:
        style = self._style(fill, edge, width)
        self._draw.rounded_rectangle(self._scaled(box), round(radius * self._k), **style)

    def oval(
        self, box: Box, fill: Colour | None, edge: Colour | None = None, width: float = 1
    ) -> None:
        self._draw.ellipse(self._scaled(box), **self._style(fill, edge, width))

    def disc(
        self,
        x: float,
        y: float,
        r: float,
        fill: Colour | None,
        edge: Colour | None = None,
        width: float = 1,
    ) -> None:
        self.oval((x - r, y - r, x + r, y + r), fill, edge, width)

    def polygon(self, points: Points, fill: Colour) -> None:
        self._draw.polygon(self._scaled(points), fill)

    def line(self, points: Points, fill: Colour, width: float = 1) -> None:
        joint = "curve" if width > 2 else None  # round joints are slow, and unseen on thin lines
        self._draw.line(self._scaled(points), fill, max(1, round(width * self._k)), joint)

    def star(
        self, x: float, y: float, r: float, fill: Colour, tips: int = 5, waist: float = 0.45
    ) -> None:
        self.polygon(polar(x, y, np.tile([r, r * waist], tips)), fill)

    def text(
        self, x: float, y: float, text: str, size: float, fill: Colour, bold: bool = False
    ) -> None:
        """Write `text` centred on (x, y)."""
        pixels = round(size * self._k)
        stroke = round(pixels / 32) if bold else 0
        at = (x * self._k, y * self._k)
        self._draw.text(at, text, fill, _font(pixels), "mm", stroke_width=stroke)

    def finish(self, relief: float = 2, depth: float = 0.5) -> np.ndarray:
        """The uint8 RGBA cut-out, lit from the top left as if its edge were `relief` px round."""
        rgba = np.array(self._image.reduce(self._k))
        if depth:
            alpha = rgba[..., 3].astype(np.float32) / 255
            height = cv2.GaussianBlur(alpha, (0, 0), relief, borderType=cv2.BORDER_CONSTANT)
            dy, dx = np.gradient(height)
            light = (depth * (relief * (0.6 * dx + dy) - 0.3 * (1 - height)))[..., None]
            rgb = rgba[..., :3]
            rgb[:] = np.clip(rgb + light * np.where(light > 0, 255 - rgb, rgb), 0, 255)
        return rgba


def polar(x: float, y: float, radii: np.ndarray) -> np.ndarray:
    """Points at even steps clockwise around (x, y), from the top."""
    turn = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.stack([x + radii * np.sin(turn), y - radii * np.cos(turn)], 1)
