"""Keep detections as labels, to be corrected in a labelling tool."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sightword.detections import Detections
from sightword.errors import OutputError
from sightword.io.dataset import Dataset, Sample
from sightword.io.labels.writing import write_coco, write_yolo


class Prelabels:
    """Gathers detections for a COCO file, if ``target`` ends in .json, or else a YOLO folder."""

    def __init__(self, target: Path, names: Sequence[str]) -> None:
        self._is_coco = target.suffix.lower() == ".json"
        # What is there may be hours of corrections.
        if target.exists() and (self._is_coco or not target.is_dir() or any(target.iterdir())):
            raise OutputError(f"{target}: already exists, and labels are never overwritten")
        self._target, self._names = target, names
        self._samples: list[Sample] = []

    def add(self, image: Path, found: Detections) -> None:
        self._samples.append(Sample(image, found.names.tolist(), found.xyxy))

    def save(self) -> None:
        if self._samples:
            write = write_coco if self._is_coco else write_yolo
            write(self._target, Dataset(self._samples), self._names)
