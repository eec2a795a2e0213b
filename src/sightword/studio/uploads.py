"""Turning an uploaded file into pixels or a camera, within limits."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from starlette.exceptions import HTTPException

from sightword.errors import DataError, SightwordError
from sightword.io.camera import Camera
from sightword.io.images import opened_bytes

MOST_BYTES = 32_000_000
MOST_PIXELS = 65_000_000
TOO_LARGE = f"the upload is over the limit of {MOST_BYTES // 10**6} MB"


@dataclass(frozen=True, eq=False)
class Upload:
    """An upright picture, and an id that is the same whenever the same file is sent.

    ``length`` is that file's, in bytes.
    """

    id: str
    length: int
    rgb: np.ndarray
    alpha: np.ndarray | None

    @classmethod
    def of(cls, content: bytes, rgb: np.ndarray, alpha: np.ndarray | None = None) -> "Upload":
        return cls(hashlib.sha256(content).hexdigest()[:32], len(content), rgb, alpha)

    @property
    def size(self) -> tuple[int, int]:
        return self.rgb.shape[1], self.rgb.shape[0]


def read_upload(stream: BinaryIO) -> Upload:
    content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise HTTPException(413, TOO_LARGE)
    with opened_bytes(content, "image") as (header, decode):
        width, height = header.size
        if width * height <= MOST_PIXELS:
            return Upload.of(content, *decode())
    limit = f"{MOST_PIXELS // 10**6} megapixels"
    raise HTTPException(413, f"{width} x {height} is over the limit of {limit}")


def read_camera(stream: BinaryIO) -> Camera:
    with tempfile.TemporaryDirectory(prefix="sightword-") as folder:
        path = Path(folder, "camera")
        path.write_bytes(stream.read(MOST_BYTES))
        try:
            return Camera.load(path)
        except SightwordError as error:
            raise DataError(str(error).replace(str(path), "camera")) from error
