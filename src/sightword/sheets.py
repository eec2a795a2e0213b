"""Lay pictures and lines of text out on a dark sheet. Everything is uint8 RGB."""

from collections.abc import Sequence

import cv2
import numpy as np

from sightword.drawing import lettering, shortened

Colour = tuple[int, int, int]

PAPER: Colour = (22, 24, 30)
BRIGHT: Colour = (240, 242, 246)
MUTED: Colour = (160, 167, 180)


def blank(width: int, height: int) -> np.ndarray:
    return np.full((height, width, 3), PAPER, np.uint8)


def text(words: str, size: int, colour: Colour = BRIGHT, most: int | None = None) -> np.ndarray:
    """One line, cut short with dots if it would be over ``most`` pixels wide."""
    coverage = lettering(words, size) if most is None else shortened(words, size, most)
    return on_paper(np.array(colour), coverage)


def on_paper(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    share = alpha[..., None] / 255
    return (share * rgb + (1 - share) * np.array(PAPER)).round().astype(np.uint8)


def fitted(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Enlarge or reduce a picture until it just fits."""
    scale = min(width / image.shape[1], height / image.shape[0])
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def centred(part: np.ndarray, width: int, height: int) -> np.ndarray:
    sheet = blank(width, height)
    top, left = (height - part.shape[0]) // 2, (width - part.shape[1]) // 2
    sheet[top : top + part.shape[0], left : left + part.shape[1]] = part
    return sheet


def column(parts: Sequence[np.ndarray], gap: int = 0) -> np.ndarray:
    """One below the other, flush left."""
    height = sum(len(part) + gap for part in parts) - gap
    sheet, top = blank(max(part.shape[1] for part in parts), height), 0
    for part in parts:
        sheet[top : top + len(part), : part.shape[1]] = part
        top += len(part) + gap
    return sheet


def row(parts: Sequence[np.ndarray], gap: int = 0) -> np.ndarray:
    """Side by side, flush with the top."""
    return np.ascontiguousarray(column([p.swapaxes(0, 1) for p in parts], gap).swapaxes(0, 1))


def with_margin(part: np.ndarray, margin: int) -> np.ndarray:
    return centred(part, part.shape[1] + 2 * margin, part.shape[0] + 2 * margin)
