"""Evaluate a detector: its figures, its mistakes and the report of both."""

from __future__ import annotations

import os
from collections import Counter
from typing import TYPE_CHECKING

from sightword.compute.parallel import stream
from sightword.errors import DataError
from sightword.evaluation import mistakes
from sightword.evaluation.figures import Figures
from sightword.evaluation.report.page import render
from sightword.io.atomic import atomic_write
from sightword.io.dataset import Dataset
from sightword.io.outputs import refuse_overwrite
from sightword.progress import Progress, silent, tracked

if TYPE_CHECKING:
    from sightword.detector import Detector


class Evaluation(Figures):
    """The `Figures` of a detector, with its mistakes and a report."""

    def misses(self) -> list[mistakes.Mistake]:
        """The labelled boxes that no detection matched, furthest from being found first."""
        return mistakes.misses(self)

    def false_alarms(self) -> list[mistakes.Mistake]:
        """The detections that matched no label, most confident first."""
        return mistakes.false_alarms(self)

    def confusions(self) -> Counter[tuple[str | None, str | None]]:
        """Counts by (labelled, reported) name; None is a miss, or no other object's label."""
        return mistakes.confusions(self)

    def to_html(self, title: str = "Evaluation") -> str:
        """One self-contained page of figures, curves, confusions and the worst mistakes."""
        return render(self, title)

    def save_report(self, path: str | os.PathLike[str], title: str = "Evaluation") -> None:
        """Write `to_html`, atomically, and never over one of the data's own files."""
        refuse_overwrite(path, self.data.files)
        with atomic_write(path, "w") as file:
            file.write(self.to_html(title))


def evaluate(
    detector: Detector, data: Dataset, *, resolution: int | None = None, progress: Progress = silent
) -> Evaluation:
    """Detect in every image of a labelled set, and measure the result."""
    if not isinstance(data, Dataset):
        raise DataError(f"expected the result of load_dataset, not {type(data).__name__}")
    if not data.names:
        raise DataError("the data has no labelled objects to measure against")
    found = stream(lambda sample: detector.detect(sample.image, 0, resolution=resolution), data)
    return Evaluation(data, list(tracked(found, "Detecting", len(data), progress)), detector.names)
