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
from sightword.io.images import read_image, write_image
from sightword.io.output_kinds import DRAWING
from sightword.io.outputs import Output


@dataclass
class Detecting:
    detector: Detector
    min_score: float | None = None
    resolution: int | None = None

    def detect(self, image: np.ndarray) -> Detections:
        return self.detector.detect(image, self.min_score, resolution=self.resolution)

    def __call__(self, item: Item) -> bytes:
        image = read_image(item.path)
        found = self.detect(image)
        if item.picture:
            write_image(Output(item.picture, DRAWING), draw_detections(image, found))
        columns = {name: (a.tolist(), a.dtype.str, a.shape) for name, a in found.columns().items()}
        return json.dumps([columns, [*map(int, found.image_size)]]).encode()

    @staticmethod
    def decode(result: bytes) -> Detections:
        columns, (width, height) = json.loads(result)
        arrays = {
            name: np.array(a, kind).reshape(shape) for name, (a, kind, shape) in columns.items()
        }
        return Detections(**arrays, image_size=(width, height))

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.detector.info(), self.min_score)).encode())
        for name, array in sorted(self.detector.model.to_arrays().items()):
            digest.update(name.encode() + array.tobytes())
        return f"detect {self.resolution} {digest.hexdigest()}"

    # A model travels as its file: once loaded, it may hold a network that cannot be pickled.
    def __getstate__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self.detector.save(file := Path(folder, "model"))
            return file.read_bytes(), self.min_score, self.resolution

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        model, self.min_score, self.resolution = state
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "model")).write_bytes(model)
            self.detector = Detector.load(file)
