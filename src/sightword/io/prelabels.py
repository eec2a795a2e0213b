"""Keep detections as labels, to be corrected in a labelling tool."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sightword.detections import Detections
from sightword.io.atomic import DRAFT_PREFIX, atomic_folder
from sightword.io.dataset import Dataset, Sample
from sightword.io.labels.writing import write_coco, write_yolo
from sightword.io.output_kinds import LABELS
from sightword.io.outputs import Output, refusal


class Prelabels:
    """Gathers detections for a COCO file, if ``target`` ends in .json, or else a YOLO folder."""

    def __init__(self, target: Path, names: Sequence[str]) -> None:
        self._is_coco = target.suffix.lower() == ".json"
        if target.exists() and (self._is_coco or not _is_empty_folder(target)):
            raise refusal(target, LABELS)
        self._target, self._names = target, names
        self._samples: list[Sample] = []

    def add(self, image: Path, found: Detections) -> None:
        polygons = tuple(map(tuple, found.polygons or ()))
        self._samples.append(Sample(image, found.names.tolist(), found.xyxy, polygons=polygons))

    def save(self) -> None:
        if not self._samples:
            return
        data = Dataset(self._samples)
        if self._is_coco:
            write_coco(Output(self._target, LABELS), data, self._names)
        else:
            with atomic_folder(self._target, LABELS) as draft:
                write_yolo(draft, data, self._names)


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and all(entry.name.startswith(DRAFT_PREFIX) for entry in path.iterdir())
