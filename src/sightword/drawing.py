"""Draw detections on a picture."""

from __future__ import annotations

import colorsys
import hashlib
import unicodedata
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sightword import boxes
from sightword.detections import Detections

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Pillow's own font has little beyond ASCII. It finds these by name on Linux, macOS or Windows.
_SYSTEM_FONTS = (
    "DejaVuSans.ttf",
    "NotoSans-Regular.ttf",
    "NotoSansCJK-Regular.ttc",
    "wqy-microhei.ttc",
    "NotoSansDevanagari-Regular.ttf",
    "NotoSansThai-Regular.ttf",
    "FreeSerif.ttf",
    "Arial Unicode.ttf",
    "segoeui.ttf",
    "msyh.ttc",
    "malgun.ttf",
    "Nirmala.ttf",
)
_INK = (16, 18, 24)
_SHIFT = 4  # fractional bits in the coordinates given to OpenCV
_TINT = 0.45  # the share of an object's colour in its mask
_AXIS_COLOURS = (255, 40, 40), (40, 220, 40), (50, 90, 255)  # x, y, z


def colour_of(name: str) -> tuple[int, int, int]:
    """A bright RGB colour for `name`, the same in every run, on which dark text is legible."""
    # Any salt would do; this one sets the demo's objects well apart.
    digest = hashlib.blake2s(name.encode("utf-8", "replace"), digest_size=4, salt=b"481464")
    code = int.from_bytes(digest.digest())
    hue, lightness = code % 360 / 360, 0.62 + 0.04 * (code // 360 % 3)
    if 0.58 < hue < 0.8:  # blue and violet look darker than the rest
        lightness += 0.1
    r, g, b = (round(255 * v) for v in colorsys.hls_to_rgb(hue, lightness, 0.85))
    return r, g, b


def draw_detections(image: np.ndarray, found: Detections) -> np.ndarray:
    """A copy of the uint8 RGB `image` with each detection outlined and labelled "name 0.97".

    Masks are tinted, and a 3-D pose shows its x, y and z axes in red, green and blue.
    """
    canvas = np.array(image, order="C")
    height, width = canvas.shape[:2]
    side = np.sqrt(width * height)
    thickness, text_size = max(1, round(side / 340)), max(11, round(side / 46))
    _tint_masks(canvas, found)
    shapes = []
    for i in np.argsort(-found.scores, kind="stable"):
        corners = found.outlines[i]
        if not np.isfinite(corners).all():
            corners = boxes.corners(found.xyxy[i])
        if np.isfinite(corners).all() and _in_view(corners, width, height):
            shapes.append((str(found.names[i]), found.scores[i], corners.clip(-1e6, 1e6)))

    # Worst first, here and below, so that the best detections end up on top.
    for name, _, corners in reversed(shapes):
        _draw_line(canvas, corners, colour_of(name), thickness)
    if found.axes is not None:
        for centre, tips in zip(found.centres, found.axes, strict=True):
            for tip, colour in zip(tips, _AXIS_COLOURS, strict=True):
                if np.isfinite(tip).all():
                    _draw_line(canvas, np.clip([centre, tip], -1e6, 1e6), colour, thickness)

    labels, taken = [], np.zeros((len(shapes), 4), int)
    for i, (name, score, corners) in enumerate(shapes):
        label = _label(name, f"{score:.2f}", text_size, width)[:height, :width]
        taken[i] = _place(label.shape[1::-1], corners, (width, height), taken[:i], thickness)
        labels.append(label)
    for label, (x0, y0, x1, y1) in zip(labels[::-1], taken[::-1], strict=True):
        under = canvas[y0:y1, x0:x1]
        alpha = label[..., 3].astype(np.float32) / 255
        under[:] = cv2.blendLinear(label[..., :3], under, alpha, 1 - alpha)
    return canvas


def _tint_masks(canvas: np.ndarray, found: Detections) -> None:
    if found.mask_crops is not None:
        for name, crop in zip(found.names.tolist(), found.mask_crops, strict=True):
            under, tint = canvas[crop.window], _TINT * np.array(colour_of(name))
            under[crop.pixels] = (1 - _TINT) * under[crop.pixels] + tint


def _draw_line(
    canvas: np.ndarray, corners: np.ndarray, colour: tuple[int, ...], thickness: int
) -> None:
    points = [np.round((corners - 0.5) * 2**_SHIFT).astype(np.int32)]
    rim = tuple(v // 3 for v in colour)  # sets the line off from a ground of its own colour
    for ink, extra in ((rim, 2), (colour, 0)):
        cv2.polylines(canvas, points, True, ink, thickness + extra, cv2.LINE_AA, _SHIFT)


def _in_view(corners: np.ndarray, width: int, height: int) -> bool:
    return bool((corners.max(0) >= 0).all() and (corners.min(0) <= (width, height)).all())


def _place(
    size: tuple[int, ...], corners: np.ndarray, frame: tuple[int, int], taken: np.ndarray, line: int
) -> np.ndarray:
    """The box for a label: touching its shape, inside the frame, and least over those `taken`."""
    w, h = size
    top, second, third, bottom = corners[np.lexsort((corners[:, 0], corners[:, 1]))]
    spots = []
    for (x, y), (x_next, y_next), rise in ((top, second, h), (bottom, third, 0)):
        if abs(y - y_next) < h / 2:  # a level edge: flush with either of its ends
            spots += [(min(x, x_next) - line, y - rise), (max(x, x_next) + line - w, y - rise)]
        else:
            spots += [(x - w * part, y - rise) for part in (0.5, 0, 1)]
    spots += [(spots[0][0], spots[0][1] + h * row) for row in (1, 2, 3, -1)]
    starts = np.round(spots).clip(0, np.subtract(frame, size)).astype(int)
    places = np.hstack([starts, starts + size])
    return places[boxes.intersections(places, taken).sum(1).argmin()]


@lru_cache(maxsize=256)
def _label(name: str, score: str, size: int, max_width: int) -> np.ndarray:
    """An RGBA tag with round corners. A name too long for the picture gives way to the score."""
    pad, digits = size // 3, lettering(score, size)
    letters = shortened(name, size, max_width - digits.shape[1] - 3 * pad)
    gap = np.zeros((len(digits), pad), np.uint8)
    text = Image.fromarray(np.hstack([gap, letters, gap, digits, gap]))
    tag = Image.new("RGB", text.size, colour_of(name))
    tag.paste(_INK, mask=text)
    shape = Image.new("L", (3 * text.width, 3 * text.height))
    ImageDraw.Draw(shape).rounded_rectangle((0, 0, shape.width - 1, shape.height - 1), 2 * pad, 255)
    tag.putalpha(shape.reduce(3))
    return np.array(tag)


def shortened(text: str, size: int, most: int) -> np.ndarray:
    """As `lettering`, cut short with dots if it would be over ``most`` pixels wide."""
    letters, dots = lettering(text, size), lettering("...", size)
    if letters.shape[1] <= most:
        return letters
    return np.hstack([letters[:, : max(0, most - dots.shape[1])], dots])


@lru_cache(maxsize=512)
def lettering(text: str, size: int) -> np.ndarray:
    """The coverage of one line of text, in the first font that lacks fewest of its letters."""
    # Control characters and the lone surrogates of undecodable file names have no glyphs.
    text = unicodedata.normalize("NFC", text[:200])
    text = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    height, baseline = round(1.45 * size), round(1.08 * size)
    font = ImageFont.load_default(size)
    if not text.isascii():
        fonts = [font, *filter(None, (_system_font(file, size) for file in _SYSTEM_FONTS))]
        font = min(fonts, key=lambda candidate: _missing(candidate, text))
    line = Image.new("L", (int(font.getlength(text)) + 1, height))
    ImageDraw.Draw(line).text((0, baseline), text, 255, font, "ls", stroke_width=size / 60)
    return np.array(line)


def _missing(font: Font, text: str) -> int:
    placeholder = bytes(font.getmask("\U0010ffff"))
    return sum(bytes(font.getmask(c)) == placeholder for c in set(text) if not c.isspace())


@lru_cache(maxsize=32)
def _system_font(file: str, size: int) -> Font | None:
    try:
        return ImageFont.truetype(file, size)
    except OSError:
        return None
