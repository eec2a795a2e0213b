"""A zip of labels and pictures, such as the studio gives, unpacked to be read as a folder."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from sightword.errors import DataError
from sightword.io.images import is_image_name
from sightword.io.labels.assembly import scratch

_MOST_FILES = 1_000_000
_MOST_GROWTH = 200  # times the zip's size; pictures hardly shrink at all


def is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) in (b"PK\3\4", b"PK\5\6")


def unpacked(path: Path) -> Path:
    """A folder of its content, which lasts as long as the process."""
    folder = Path(tempfile.mkdtemp(dir=scratch().name))
    try:
        with zipfile.ZipFile(path) as archive:
            # macOS adds a shadow of every file.
            members = [m for m in archive.infolist() if not m.filename.startswith("__MACOSX/")]
            if not any(is_image_name(Path(member.filename)) for member in members):
                raise DataError(f"{path}: the zip holds no pictures; unpack it beside them")
            room = min(_MOST_GROWTH * path.stat().st_size, shutil.disk_usage(folder).free)
            if len(members) > _MOST_FILES or sum(member.file_size for member in members) > room:
                raise DataError(f"{path}: too large to read as a zip; unpack it first")
            archive.extractall(folder, members)  # which keeps every path inside the folder
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        cause = "it is damaged, encrypted or packed in an unknown way"
        raise DataError(f"{path}: cannot unpack the zip: {cause}") from error
    return folder
