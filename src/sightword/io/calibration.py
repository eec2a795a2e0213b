"""Read the camera calibration files of OpenCV and ROS."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sightword.errors import DataError
from sightword.io.labels import parsing

# OpenCV leaves the names to each program. Its samples' and ROS's, as `_plain` spells them:
_MATRIX = ("cameramatrix", "k", "mtx")
_DISTORTION = ("distortioncoefficients", "distcoeffs", "distcoeff", "d", "dist")
_IS_FISHEYE = {
    "": False,
    "plumb_bob": False,
    "rational_polynomial": False,
    "equidistant": True,
    "fisheye": True,
}


def read_calibration(path: Path) -> dict[str, Any]:
    """The arguments of `Camera`."""
    try:
        parsing.check_size(path, parsing.MAX_YAML_BYTES)
        text = parsing.read_text(path)
    except OSError as error:
        raise DataError(f"{path}: cannot read the calibration: {error.strerror}") from error
    document = _from_xml(path) if text.lstrip().startswith("<") else _from_yaml(path, text)
    entries = {_plain(key): value for key, value in document.items()}
    with parsing.reading(path, "not a camera calibration"):
        model = entries.get("distortionmodel", "")
        if model not in _IS_FISHEYE:
            raise ValueError(f"the distortion model {model!r:.40} is unknown")
        flagged = parsing.flag(entries.get("fisheyemodel"), "fisheye_model")
        return {
            "matrix": _numbers(entries, _MATRIX, "camera_matrix"),
            "distortion": _numbers(entries, _DISTORTION, "distortion_coefficients"),
            "image_size": _size(entries),
            "fisheye": _IS_FISHEYE[model] or flagged,
        }


def _plain(key: str) -> str:
    return key.replace("_", "").lower()


def _from_xml(path: Path) -> dict[str, Any]:
    entries = {}
    for entry in parsing.read_xml(path):
        words = entry.findtext("data", entry.text or "").split()
        entries[entry.tag] = words[0] if len(words) == 1 else words
    return entries


def _from_yaml(path: Path, text: str) -> dict[str, Any]:
    if text.lstrip().startswith("{"):  # JSON is YAML too, unless it is indented with tabs
        text = text.expandtabs()
    document = parsing.parse_yaml(path, re.sub(r"(?m)^%YAML.*", "", text))  # OpenCV's is not valid
    return document if isinstance(document, dict) else {}


def _numbers(entries: Mapping[str, Any], keys: tuple[str, ...], name: str) -> list[float]:
    """Of a matrix that is given as its ``data``, as a flat list, or as a list of rows."""
    value = next((entries[key] for key in keys if key in entries), None)
    value = value.get("data") if isinstance(value, dict) else value
    if not isinstance(value, list):
        raise ValueError(f"it has no {name}")
    return [float(cell) for row in value for cell in (row if isinstance(row, list) else [row])]


def _size(entries: Mapping[str, Any]) -> tuple[int, int] | None:
    for prefix in ("image", ""):
        if f"{prefix}width" in entries:
            return int(float(entries[f"{prefix}width"])), int(float(entries[f"{prefix}height"]))
    for key in ("imagesize", "cameraresolution"):
        if key in entries:
            width, height = map(int, _numbers(entries, (key,), "image size"))
            return width, height
    return None
