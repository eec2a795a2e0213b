"""Tell a JPEG that lacks only its end marker, as some cameras write it, from a cut one."""

import io
import random

from PIL import Image, JpegImagePlugin


def with_end_marker(content: bytes) -> Image.Image | None:
    """The picture, if all its data is there: what is put after the data then changes nothing."""
    # An unfinished download may be filled up with zeros, which would pass for data.
    content = content[: len(content.rstrip(b"\0")) + 2].removesuffix(b"\xff")
    first, second = (
        JpegImagePlugin.JpegImageFile(io.BytesIO(content + _ending(seed))) for seed in (0, 1)
    )
    return first if first.tobytes() == second.tobytes() else None


def _ending(seed: int) -> bytes:
    """Noise, also after each restart marker that a decoder may be waiting for; then the end."""
    noise = random.Random(seed).randbytes(512).replace(b"\xff", b"")
    return b"".join(noise + bytes([0xFF, marker]) for marker in [*range(0xD0, 0xD8), 0xD9])
