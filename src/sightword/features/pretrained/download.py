"""Getting the published weights: from a folder, or once from Hugging Face."""

import hashlib
import os
from pathlib import Path

import numpy as np
import safetensors.numpy

from sightword.errors import SetupError
from sightword.extras import require

REPOSITORY, FILE = "timm/efficientnet_lite0.ra_in1k", "model.safetensors"
SHA256 = "96c33bc4ce15e6f834b0f7da41d4bae33547fff1e88e0ba1e812a148693d5dd4"
_BY_HAND = (
    f"get https://huggingface.co/{REPOSITORY}/resolve/main/{FILE} another way, "
    "and name its folder with --weights (in Python, fit(data, weights=folder))"
)


def published_weights(folder: str | os.PathLike[str] | None) -> dict[str, np.ndarray]:
    """The weights, checked against their known hash."""
    path = _downloaded() if folder is None else Path(folder)
    path = path / FILE if path.is_dir() else path
    try:
        content = path.read_bytes()
    except OSError as error:
        raise SetupError(
            f"{path}: cannot read the weights: {error.strerror}; {_BY_HAND}"
        ) from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise SetupError(f"{path}: damaged, or not the weights of {REPOSITORY}; {_BY_HAND}")
    return safetensors.numpy.load(content)


def _downloaded() -> Path:
    hub = require("huggingface_hub", "learned")
    cached = hub.try_to_load_from_cache(REPOSITORY, FILE)
    try:
        return Path(cached if isinstance(cached, str) else hub.hf_hub_download(REPOSITORY, FILE))
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        raise SetupError(
            f"cannot download the weights ({type(error).__name__}): check the connection, "
            f"or {_BY_HAND}"
        ) from error
