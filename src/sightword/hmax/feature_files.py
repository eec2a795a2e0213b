"""Write the features of many images as they come, as .npz or .csv."""

import csv
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from sightword.errors import OutputError, SettingError
from sightword.io.atomic import atomic_write
from sightword.io.text import spreadsheet_text

Rows = Iterable[tuple[Path, np.ndarray]]


def check_feature_name(path: str | os.PathLike[str]) -> str:
    """The extension, if it names a format."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".npz", ".csv"):
        raise SettingError(f"{path}: the name of a feature file must end in .npz or .csv")
    return suffix


def write_features(path: str | os.PathLike[str], rows: Rows, n_features: int) -> int:
    """Write files' features as they come, in the format of the extension. Returns how many."""
    suffix = check_feature_name(path)
    with atomic_write(path, "w" if suffix == ".csv" else "wb") as file:
        if suffix == ".csv":
            count = _write_csv(file, rows, n_features)
        else:
            count = _write_npz(file, rows, n_features, Path(path).parent)
        if not count:
            raise OutputError(f"{path}: not written, since no image could be read")
    return count


def _write_csv(file: IO[str], rows: Rows, n_features: int) -> int:
    writer, count = csv.writer(file), 0
    writer.writerow(["source", *(f"c2_{i}" for i in range(n_features))])
    for source, row in rows:
        writer.writerow([spreadsheet_text(str(source)), *(f"{v:.9g}" for v in row.tolist())])
        count += 1
    return count


def _write_npz(file: IO[bytes], rows: Rows, n_features: int, folder: Path) -> int:
    # An array's header holds its length, which is known only at the end, so the rows wait on
    # disk: beside the output, since the temporary folder may be memory.
    names = []
    with tempfile.TemporaryFile(dir=folder) as waiting:
        for source, row in rows:
            waiting.write(row.astype("<f4").tobytes())
            names.append(str(source))
        waiting.seek(0)
        with zipfile.ZipFile(file, "w") as archive:
            with archive.open(zipfile.ZipInfo("features.npy"), "w", force_zip64=True) as member:
                header = {"descr": "<f4", "fortran_order": False, "shape": (len(names), n_features)}
                np.lib.format.write_array_header_1_0(member, header)
                shutil.copyfileobj(waiting, member)
            with archive.open(zipfile.ZipInfo("names.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.array(names, str))
    return len(names)
