"""Read, list and write image files."""

from __future__ import annotations

import io
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    TiffImagePlugin,
    UnidentifiedImageError,
    WebPImagePlugin,
)
from PIL.ExifTags import Base as Tag

from sightword.errors import ImageError, OutputError
from sightword.io.atomic import atomic_write
from sightword.io.deep_colour import decode_deep_colour, deep_tiff_tags, is_deep_colour
from sightword.io.files import list_files
from sightword.io.heif import Heif
from sightword.io.jpeg_ending import with_end_marker
from sightword.io.orientation import ORIENTATIONS, swaps_axes, upright_pixels
from sightword.io.pixels import Pixels, from_array, from_measurements, from_pillow

ImageLike = str | os.PathLike[str] | Image.Image | np.ndarray

MAX_PIXELS = 300_000_000
"""Larger image files are refused from their header, before any pixel is decoded."""

WRITABLE_SUFFIXES = {
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".png": "PNG",
    ".webp": "WEBP",
    ".bmp": "BMP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
}
IMAGE_SUFFIXES = frozenset(
    {*WRITABLE_SUFFIXES, ".jfif", ".gif", ".avif", ".heic", ".heif", ".hif", ".ppm", ".pgm"}
)
# Named, so that a file cannot reach Pillow's exotic decoders, one of which runs Ghostscript.
_DECODERS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    BmpImagePlugin.BmpImageFile,
    GifImagePlugin.GifImageFile,
    PpmImagePlugin.PpmImageFile,
    TiffImagePlugin.TiffImageFile,
    WebPImagePlugin.WebPImageFile,
    AvifImagePlugin.AvifImageFile,
)


class Header(NamedTuple):
    """What an image file says before its pixels. ``size`` is the upright (width, height)."""

    size: tuple[int, int]
    orientation: int
    has_alpha: bool


def read_image(source: ImageLike) -> np.ndarray:
    """Read a path, a PIL image or an array as upright uint8 RGB, shape (height, width, 3).

    Transparent pixels become mid grey. An array may be grey, RGB or RGBA, of integers or of
    floats in 0..1; one that is already C-contiguous uint8 RGB is returned without a copy.
    """
    return read_image_and_alpha(source)[0]


def read_image_and_alpha(source: ImageLike) -> Pixels:
    """As `read_image`, with the uint8 alpha, shape (height, width), or None if all is opaque."""
    if isinstance(source, np.ndarray):
        return from_array(source)
    if isinstance(source, Image.Image):
        with _explained(getattr(source, "filename", "") or "PIL image"):
            return _decode(source)
    if isinstance(source, str | os.PathLike):
        with _opened(Path(source)) as (_, decode):
            return decode()
    raise ImageError(f"an image is a path, a PIL image or an array, not {type(source).__name__}")


def read_header(path: str | os.PathLike[str]) -> Header:
    """Describe an image file without decoding it."""
    with _opened(Path(path)) as (header, _):
        return header


def image_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    """The upright (width, height) of an image file, from its header."""
    return read_header(path).size


def is_image_name(path: Path) -> bool:
    """Whether a file is named like an image, and is not hidden (as macOS's ``._a.jpg`` is)."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def list_images(folder: str | os.PathLike[str], recursive: bool = False) -> list[Path]:
    """The image files in a folder, sorted. Other files are passed over."""
    return [path for path in list_files(folder, recursive) if is_image_name(path)]


def write_image(path: str | os.PathLike[str], rgb: np.ndarray) -> None:
    """Write a uint8 RGB array atomically, in the format that the extension names."""
    encoder = WRITABLE_SUFFIXES.get(Path(path).suffix.lower())
    if encoder is None:
        raise OutputError(f"{path}: a picture's name must end in {', '.join(WRITABLE_SUFFIXES)}")
    options = {"quality": 92} if encoder in ("JPEG", "WEBP") else {}
    with atomic_write(path) as stream:
        try:
            Image.fromarray(rgb).save(stream, encoder, **options)
        except ValueError as error:  # too large for the format
            raise OutputError(f"{path}: cannot write: {error}") from error


def _decode(image: Image.Image) -> Pixels:
    # Pillow turns a TIFF upright as it decodes it.
    orientation = 1 if image.format == "TIFF" else _orientation(image)
    if 0 in image.size:
        raise ValueError("it has no pixels")
    if is_deep_colour(image) and (stream := getattr(image, "fp", None)):
        rgb, alpha = from_array(decode_deep_colour(stream, image.has_transparency_data))
    else:
        rgb, alpha = from_pillow(image)
    if alpha is not None:
        alpha = upright_pixels(alpha, orientation)
    return upright_pixels(rgb, orientation), alpha


def _orientation(image: Image.Image) -> int:
    # A PNG's own getexif decodes every pixel to look for a late tag, which browsers ignore.
    try:
        exif = Image.Image.getexif(image) if image.format == "PNG" else image.getexif()
        orientation = exif.get(Tag.Orientation, 1)
    except (SyntaxError, ValueError):  # damaged metadata does not spoil the pixels
        return 1
    return _valid(orientation)


def _valid(orientation: Any) -> int:
    return int(orientation) if orientation in ORIENTATIONS else 1


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Header, Callable[[], Pixels]]]:
    """A file's header, and what decodes it."""
    with _explained(path), path.open("rb") as stream:
        yield _open(stream)


@contextmanager
def opened_bytes(content: bytes, name: str) -> Iterator[tuple[Header, Callable[[], Pixels]]]:
    """The header of a file in memory, and what decodes it. Errors call it ``name``."""
    with _explained(name):
        yield _open(io.BytesIO(content))


def _open(stream: IO[bytes]) -> tuple[Header, Callable[[], Pixels]]:
    start = stream.read(16)
    if not start:
        raise ValueError("the file is empty")
    if tags := deep_tiff_tags(stream):
        size = tags[Tag.ImageWidth], tags[Tag.ImageLength]
        alpha = any(tags.get(Tag.ExtraSamples, ()))
        header = _header(size, _valid(tags.get(Tag.Orientation)), alpha)
        return header, lambda: from_measurements(decode_deep_colour(stream, alpha))
    # Not Image.open: its limit refuses a 200-megapixel photo, and is the whole process's.
    for decoder in _DECODERS:
        accepts = Image.OPEN[str(decoder.format)][1]
        if accepts and accepts(start) is True:
            with suppress(SyntaxError, IndexError, TypeError, struct.error):
                stream.seek(0)
                image = decoder(stream)
                header = _header(
                    _stored_size(image), _orientation(image), image.has_transparency_data
                )
                return header, partial(_decode_file, image, stream)
    if start[4:8] != b"ftyp":
        raise UnidentifiedImageError
    stream.seek(0)
    heif = Heif(stream)
    header = _header(heif.stored_size, 1, heif.has_alpha)._replace(size=heif.size)
    return header, lambda: from_array(heif.decode())


def _header(stored: tuple[int, int], orientation: int, has_alpha: bool) -> Header:
    width, height = stored
    if width * height > MAX_PIXELS:
        raise ValueError(f"it is over the limit of {MAX_PIXELS // 10**6} megapixels")
    return Header((height, width) if swaps_axes(orientation) else stored, orientation, has_alpha)


def _stored_size(image: Image.Image) -> tuple[int, int]:
    if isinstance(image, TiffImagePlugin.TiffImageFile):  # whose size is upright already
        return image.tag_v2[Tag.ImageWidth], image.tag_v2[Tag.ImageLength]
    return image.size


def _decode_file(image: Image.Image, stream: IO[bytes]) -> Pixels:
    if image.format == "TIFF":
        # Pillow would apply its own limit as it makes room.
        image.im = Image.new(image.mode, _stored_size(image), None).im
    try:
        return _decode(image)
    except OSError:
        stream.seek(0)
        if image.format == "JPEG" and (whole := with_end_marker(stream.read())):
            return _decode(whole)
        raise


@contextmanager
def _explained(name: object) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise ImageError(f"{name}: no such file") from error
    except UnidentifiedImageError as error:
        raise ImageError(f"{name}: not an image of a known format, or a damaged one") from error
    except MemoryError as error:
        raise ImageError(f"{name}: not enough memory to read the image") from error
    except Exception as error:  # decoders meet damage with exceptions of every type
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise ImageError(f"{name}: cannot read the image: {cause}") from error
