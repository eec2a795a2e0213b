"""A model as one safetensors file, with JSON metadata, a format version and a checksum."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import DTypeLike

from sightword.errors import ModelError
from sightword.io.atomic import atomic_write

FORMAT_VERSION = 5

# One key for everything: safetensors writes several in an order that changes between runs.
_KEY = "sightword"
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def write_model(
    path: str | os.PathLike[str], kind: str, metadata: dict, arrays: dict[str, np.ndarray]
) -> None:
    """Write a model atomically. The same content gives the same bytes."""
    arrays = {
        name: np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        for name, array in arrays.items()
    }
    # The checksum must cover the metadata as it will be read, with number keys as text.
    header = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "metadata": json.loads(json.dumps(metadata)),
    }
    header["sha256"] = _checksum(header, arrays)
    content = safetensors.numpy.save(arrays, {_KEY: _canonical(header)})
    with atomic_write(path) as stream:
        stream.write(content)


def read_model(path: str | os.PathLike[str], kind: str) -> tuple[dict, dict[str, np.ndarray]]:
    """Read the metadata and the writable, C-contiguous arrays of a model of the given kind."""
    path = Path(path)
    start = _first_bytes(path)
    try:
        with safetensors.safe_open(path, framework="np") as file:
            header = _header(path, file.metadata() or {})
            names = sorted(file.keys())
            arrays = {
                name: np.require(file.get_tensor(name), None, ["C", "A", "W"]) for name in names
            }
        intact = header.pop("sha256", None) == _checksum(header, arrays)
    except (
        safetensors.SafetensorError,
        OSError,
        ValueError,
        RecursionError,
        TypeError,  # this and the next: an array type that NumPy lacks
        AttributeError,
    ) as error:
        raise ModelError(f"{path}: {_diagnosis(start)}") from error
    if not intact or not isinstance(header.get("metadata"), dict):
        raise ModelError(f"{path}: the model is damaged or altered: its checksum does not match")
    if header.get("kind") != kind:
        raise ModelError(f"{path}: the model is of kind {header.get('kind')!r}, not {kind!r}")
    return header["metadata"], arrays


def starts_like_model(path: Path) -> bool:
    """Whether a file begins as a model does, whole or not."""
    return _is_model_start(_first_bytes(path))


def checked(
    arrays: Mapping[str, np.ndarray],
    name: str,
    dtype: DTypeLike,
    shape: Sequence[int | None],
    low: float | None = None,
    high: float | None = None,
) -> np.ndarray:
    """Return ``arrays[name]`` if a kernel can trust it, and raise `ModelError` otherwise.

    ``None`` in ``shape`` allows any length. Floats must be finite. Bounds are inclusive.
    """
    if name not in arrays:
        raise ModelError(f"array {name!r} is missing")
    array = arrays[name]
    if array.dtype != np.dtype(dtype):
        raise ModelError(f"array {name!r} has type {array.dtype}, not {np.dtype(dtype)}")
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        expected = str(tuple(shape)).replace("None", "any")
        raise ModelError(f"array {name!r} has shape {array.shape}, not {expected}")
    if array.dtype.kind in "fc" and not np.isfinite(array).all():
        raise ModelError(f"array {name!r} holds values that are not finite")
    if array.size and low is not None and array.min() < low:
        raise ModelError(f"array {name!r} holds {array.min()}, below the limit of {low}")
    if array.size and high is not None and array.max() > high:
        raise ModelError(f"array {name!r} holds {array.max()}, above the limit of {high}")
    return array


def _first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(64)
    except FileNotFoundError as error:
        raise ModelError(f"{path}: no such file") from error
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {error.strerror}") from error


def _header(path: Path, entries: Mapping[str, str]) -> dict[str, Any]:
    if _KEY not in entries:
        raise ModelError(f"{path}: not a Sightword model, but another program's safetensors file")
    header = json.loads(entries[_KEY])
    version = header.get("format_version") if isinstance(header, dict) else None
    if not isinstance(version, int) or version < 1:
        raise ModelError(f"{path}: the model is damaged or altered: it has no format version")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path}: the model has format {version}, newer than this release's "
            f"{FORMAT_VERSION}; upgrade Sightword"
        )
    return header


def _is_model_start(start: bytes) -> bool:
    return _KEY.encode() in start and start[8:9] == b"{"


def _diagnosis(start: bytes) -> str:
    if not start:
        return "not a Sightword model: the file is empty"
    if _is_model_start(start):
        return "the model is truncated or damaged"
    if start.startswith(_PICKLE_STARTS):
        return "not a Sightword model, but a pickle, which is never loaded because it can run code"
    return "not a Sightword model, or a truncated one"


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> str:
    layout = {name: [array.dtype.name, array.shape] for name, array in arrays.items()}
    digest = hashlib.sha256(_canonical([header, layout]).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Name the arrays of one part of a model ``prefix.name``."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of `prefixed`."""
    start = f"{prefix}."
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
