"""Detection as the task of a batch."""

import hashlib
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sightword.batches.task import Item
from sightword.detections import Detections
from sightword.detector import Detector
from sightword.drawing import draw_detections
from sightword.errors import ImageError
from sightword.io.camera import Camera
from sightword.io.images import read_image, write_image
from sightword.io.mask_crop import MaskCrop
from sightword.io.output_kinds import DRAWING
from sightword.io.outputs import Output


@dataclass
class Detecting:
    detector: Detector
    min_score: float | None = None
    resolution: int | None = None
    masks: bool = False
    camera: Camera | None = None
    sizes: dict[str, float] | None = None

    @property
    def _options(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "detector"}

    def detect(self, image: np.ndarray) -> Detections:
        return self.detector.detect(image, **self._options)

    def __call__(self, item: Item) -> bytes:
        image = read_image(item.path)
        try:
            found = self.detect(image)
        except ImageError as error:
            raise ImageError(f"{item.path}: {error}") from error
        if item.picture:
            write_image(Output(item.picture, DRAWING), draw_detections(image, found))
        columns = {name: (a.tolist(), a.dtype.str, a.shape) for name, a in found.columns().items()}
        return json.dumps(
            [columns, [*map(int, found.image_size)]], default=MaskCrop.to_json
        ).encode()

    @staticmethod
    def decode(result: bytes) -> Detections:
        columns, (width, height) = json.loads(result)
        if "mask_crops" in columns:
            columns["mask_crops"][0] = list(map(MaskCrop.from_json, columns["mask_crops"][0]))
        arrays = {
            name: np.array(a, kind).reshape(shape) for name, (a, kind, shape) in columns.items()
        }
        return Detections(**arrays, image_size=(width, height))

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.detector.info(), self._options)).encode())
        for name, array in sorted(self.detector.model.to_arrays().items()):
            digest.update(name.encode() + array.tobytes())
        return f"detect {digest.hexdigest()}"

    # A model travels as its file: once loaded, it may hold a network that cannot be pickled.
    def __getstate__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self.detector.save(file := Path(folder, "model"))
            return file.read_bytes(), self._options

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        model, options = state
        vars(self).update(options)
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "model")).write_bytes(model)
            self.detector = Detector.load(file)
