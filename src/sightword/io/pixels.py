"""Turn pixels of any depth and channel layout into 8-bit RGB and alpha."""

from __future__ import annotations

import numpy as np
from PIL import Image

from sightword.errors import ImageError

BACKDROP = (128, 128, 128)
"""The colour behind transparent pixels."""

Pixels = tuple[np.ndarray, np.ndarray | None]
"""uint8 RGB, shape (h, w, 3), and uint8 alpha, shape (h, w), or None if all is opaque."""

_FLOAT_SLACK = 1e-3  # filters and resizing overshoot 0..1 by rounding


def from_array(array: np.ndarray) -> Pixels:
    """Convert grey, grey and alpha, RGB or RGBA, with the channels last."""
    layers = array[..., None] if array.ndim == 2 else array
    if layers.ndim != 3 or not 1 <= layers.shape[2] <= 4 or layers.size == 0:
        raise ImageError(
            f"image array: the shape is {array.shape}; expected (height, width) "
            "or (height, width, channels) with 1 to 4 channels, and at least one pixel"
        )
    if array.dtype == np.uint8 and layers.shape[2] == 3:
        return np.ascontiguousarray(array), None
    has_alpha = layers.shape[2] in (2, 4)
    colour = _to_bytes(layers[..., :-1] if has_alpha else layers)
    if colour.shape[2] == 1:
        colour = colour.repeat(3, axis=2)
    return _flatten(colour, _to_bytes(layers[..., -1]) if has_alpha else None)


def from_measurements(array: np.ndarray) -> Pixels:
    """Convert a file's RGB or RGBA, whose values may have any range."""
    alpha = _to_bytes(_stretched(array[..., 3])) if array.shape[2] == 4 else None
    return _flatten(_to_bytes(_stretched(array[..., :3])), alpha)


def from_pillow(image: Image.Image) -> Pixels:
    """Convert an image of any mode, as it is stored."""
    if image.mode.startswith(("I", "F")):
        return _from_deep_grey(image)
    if image.has_transparency_data:
        image = _with_scaled_key(image)
        return from_array(np.array(image.convert("LA" if image.mode == "La" else "RGBA")))
    return np.array(image if image.mode == "RGB" else image.convert("RGB")), None


def _with_scaled_key(image: Image.Image) -> Image.Image:
    """Pillow scales 2- and 4-bit grey to 8 bits, but not the value that marks transparency."""
    tiles = getattr(image, "tile", None)
    if image.format != "PNG" or not tiles or tiles[0].args not in ("L;2", "L;4"):
        return image
    white = 3 if tiles[0].args == "L;2" else 15
    image = image.copy()
    if image.info["transparency"] <= white:
        image.info["transparency"] *= 255 // white
    return image


def _from_deep_grey(image: Image.Image) -> Pixels:
    """Pillow's own conversion would clip these at 255."""
    grey = np.asarray(image)
    alpha = None
    if "transparency" in image.info:
        alpha = (grey != image.info["transparency"]) * np.uint8(255)
    return _flatten(_to_bytes(_stretched(grey))[..., None].repeat(3, axis=2), alpha)


def _stretched(values: np.ndarray) -> np.ndarray:
    if _in_range(values):
        return values
    # Measurements in unknown units: only their contrast has a meaning.
    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    return (values - values.min()) / (np.ptp(values) or 1)


def _in_range(values: np.ndarray) -> bool:
    if values.dtype.kind == "f":
        return bool(values.min() >= -_FLOAT_SLACK and values.max() <= 1 + _FLOAT_SLACK)
    return bool(values.min() >= 0 and values.max() <= 65535)


def _to_bytes(values: np.ndarray) -> np.ndarray:
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "b":
        return values * np.uint8(255)
    if values.dtype.kind not in "iuf":
        raise ImageError(f"image array: the type is {values.dtype}; expected numbers")
    if not _in_range(values):
        raise ImageError(
            f"image array: {values.dtype} values run from {values.min():g} to {values.max():g}; "
            "expected uint8, uint16, or floats in 0..1"
        )
    white = 1
    if values.dtype.kind != "f":
        # Cameras put 10, 12 or 14 bits in 16; scaling those from 65535 would leave them black.
        brightest = int(values.max())
        white = next(2**bits - 1 for bits in (8, 10, 12, 14, 16) if brightest < 2**bits)
    return np.rint(values * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


def _flatten(rgb: np.ndarray, alpha: np.ndarray | None) -> Pixels:
    rgb = np.ascontiguousarray(rgb)
    if alpha is None or alpha.min() == 255:
        return rgb, None
    alpha = np.ascontiguousarray(alpha)
    canvas = Image.new("RGB", (rgb.shape[1], rgb.shape[0]), BACKDROP)
    canvas.paste(Image.fromarray(rgb), mask=Image.fromarray(alpha))
    return np.array(canvas), alpha
