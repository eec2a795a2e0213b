"""Read, list and write image files."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from sightword.errors import ImageError, OutputError
from sightword.io.atomic import atomic_write
from sightword.io.files import list_files
from sightword.io.orientation import ORIENTATIONS, swaps_axes, upright_pixels
from sightword.io.pixels import Pixels, from_array, from_pillow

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
_DECODERS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")

# Pillow's only limit is process-wide and refuses a 200-megapixel photo. Move it to ours,
# and make it a refusal there rather than a warning.
if Image.MAX_IMAGE_PIXELS is not None and Image.MAX_IMAGE_PIXELS < MAX_PIXELS:
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    warnings.filterwarnings("error", category=Image.DecompressionBombWarning)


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
        with _opened(Path(source)) as image:
            return _decode(image)
    raise ImageError(f"an image is a path, a PIL image or an array, not {type(source).__name__}")


def read_header(path: str | os.PathLike[str]) -> Header:
    """Describe an image file without decoding it."""
    with _opened(Path(path)) as image:
        orientation = _orientation(image)
        # Pillow reports a TIFF's size upright already.
        swap = swaps_axes(orientation) and image.format != "TIFF"
        size = (image.height, image.width) if swap else image.size
        return Header(size, orientation, image.has_transparency_data)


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
    rgb, alpha = from_pillow(image)
    if alpha is not None:
        alpha = upright_pixels(alpha, orientation)
    return upright_pixels(rgb, orientation), alpha


def _orientation(image: Image.Image) -> int:
    # A PNG's own getexif decodes every pixel to look for a late tag, which browsers ignore.
    try:
        exif = Image.Image.getexif(image) if image.format == "PNG" else image.getexif()
        orientation = exif.get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError):  # damaged metadata does not spoil the pixels
        return 1
    return int(orientation) if orientation in ORIENTATIONS else 1


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with _explained(path), path.open("rb") as stream:
        start = stream.peek(8)[:8]
        if not start:
            raise ValueError("the file is empty")
        decoders = (*_DECODERS, _heif_decoder()) if start[4:] == b"ftyp" else _DECODERS
        with Image.open(stream, formats=decoders) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image


@cache
def _heif_decoder() -> str:
    """Load the HEIF plugin when a file first needs it, and name it."""
    import pi_heif

    pi_heif.register_heif_opener()
    return "HEIF"


@contextmanager
def _explained(name: object) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise ImageError(f"{name}: no such file") from error
    except UnidentifiedImageError as error:
        raise ImageError(f"{name}: not an image of a known format, or a damaged one") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ImageError(f"{name}: over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except MemoryError as error:
        raise ImageError(f"{name}: not enough memory to read the image") from error
    except Exception as error:  # decoders meet damage with exceptions of every type
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise ImageError(f"{name}: cannot read the image: {cause}") from error
