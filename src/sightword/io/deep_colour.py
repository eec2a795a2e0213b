"""Colour of over 8 bits, which Pillow cuts to its high byte or refuses."""

from __future__ import annotations

from typing import IO, Any

import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from sightword.io.orientation import ORIENTATIONS, upright_pixels

_RGB, _PLANAR, _FLOAT = 2, 2, 3  # values of TIFF tags


def is_deep_colour(image: Image.Image) -> bool:
    """Whether this is the first frame of a 16-bit colour file, and is still to be decoded."""
    tiles = getattr(image, "tile", None)
    if not tiles or image.mode not in ("RGB", "RGBA") or image.tell():
        return False
    if image.format == "PPM":  # which states any lesser depth
        return bool(tiles[0].args[-1] == 65535)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return _is_deep_rgb(image.tag_v2)
    return image.format == "PNG" and ";16" in tiles[0].args


def deep_tiff_tags(stream: IO[bytes]) -> Any:
    """The tags of an RGB TIFF of over 8 bits; None for any other file."""
    stream.seek(0)
    start = stream.read(16)
    if not start.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return None
    tags = TiffImagePlugin.ImageFileDirectory_v2(start if start[2] == 43 else start[:8])
    stream.seek(tags.next)
    tags.load(stream)
    return tags if _is_deep_rgb(tags) else None


def decode_deep_colour(stream: IO[bytes], has_alpha: bool) -> np.ndarray:
    """RGB or RGBA in the file's own type. A TIFF comes upright, as it does from Pillow."""
    import cv2

    tags = deep_tiff_tags(stream) or {}
    if _FLOAT in tags.get(Tag.SampleFormat, ()) and 16 in tags[Tag.BitsPerSample]:
        raise ValueError("16-bit floats are not supported; save it with 32-bit ones")
    stream.seek(0)
    if tags.get(Tag.PlanarConfiguration) == _PLANAR:
        return _decode_planes(stream.read(), tags)[..., : 3 + has_alpha]
    pixels = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("it is damaged, or its pixels are of a kind that cannot be read")
    return pixels[..., [2, 1, 0, 3][: pixels.shape[2] if has_alpha else 3]]


def _is_deep_rgb(tags: Any) -> bool:
    is_rgb = tags.get(Tag.PhotometricInterpretation) == _RGB
    return is_rgb and max(tags.get(Tag.BitsPerSample, [1])) > 8


def _decode_planes(content: bytes, tags: Any) -> np.ndarray:
    """OpenCV scrambles a TIFF that keeps each colour apart."""
    import av

    if Tag.TileWidth in tags:
        raise ValueError("deep colour in tiled planes is not supported; save it interleaved")
    pixels = av.CodecContext.create("tiff", "r").decode(av.Packet(content))[0].to_ndarray()
    orientation = tags.get(Tag.Orientation)
    return upright_pixels(pixels, orientation if orientation in ORIENTATIONS else 1)
