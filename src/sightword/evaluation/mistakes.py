"""The misses and false alarms at the learned thresholds, and what lies behind each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sightword import boxes
from sightword.evaluation.figures import Figures
from sightword.hypotheses import THRESHOLD
from sightword.io.dataset import Sample

MATCH = 0.5  # the IoU at which two boxes are one thing
_NEAR = 0.1


@dataclass(frozen=True, eq=False)
class Mistake:
    """A label that was missed, or a detection that matched no label.

    Attributes
    ----------
    score : the detection's; for a miss, that of the best matching candidate, or 0.
    other, other_xyxy : what overlaps it, if anything: a label for a false alarm, and a detection
        for a miss. Its own name here means a loose box, or one box too many or too few.
    overlap : their IoU.
    """

    sample: Sample
    name: str
    xyxy: np.ndarray
    score: float
    other: str | None
    other_xyxy: np.ndarray | None
    overlap: float

    @property
    def path(self) -> Path | None:
        return self.sample.path


def misses(result: Figures) -> list[Mistake]:
    """Those furthest from being found come first."""
    listed = []
    for sample, found, missed in zip(result.data, result.found, result.missed, strict=True):
        reported = found[found.scores >= THRESHOLD]
        for row in np.flatnonzero(missed):
            name, box = sample.names[row], sample.xyxy[row]
            own = (found.names == name) & (boxes.iou(box[None], found.xyxy)[0] >= MATCH)
            score = float(found.scores[own].max(initial=0))
            other = _overlapping(name, box, reported.names.tolist(), reported.xyxy)
            listed.append(Mistake(sample, name, box, score, *other))
    return sorted(listed, key=lambda mistake: (mistake.score, -boxes.areas(mistake.xyxy)))


def false_alarms(result: Figures) -> list[Mistake]:
    """The most confident come first."""
    listed = []
    for sample, found, hits in zip(result.data, result.found, result.hits, strict=True):
        for row in np.flatnonzero((hits == 0) & (found.scores >= THRESHOLD)):
            name, box = str(found.names[row]), found.xyxy[row]
            other = _overlapping(name, box, sample.names, sample.xyxy)
            listed.append(Mistake(sample, name, box, float(found.scores[row]), *other))
    return sorted(listed, key=lambda mistake: -mistake.score)


def confusions(result: Figures) -> Counter[tuple[str | None, str | None]]:
    """Counts by (labelled, reported) name.

    A miss is (name, None). A false alarm that lies on no other object is (None, name).
    """
    counts: Counter[tuple[str | None, str | None]] = Counter(_labels(result))
    counts.update((None if m.other == m.name else m.other, m.name) for m in false_alarms(result))
    return counts


def _labels(result: Figures) -> Iterator[tuple[str, str | None]]:
    for sample, missed in zip(result.data, result.missed, strict=True):
        for name, lost in zip(sample.names, missed, strict=True):
            yield name, None if lost else name


def _overlapping(
    name: str, box: np.ndarray, names: Sequence[str], xyxy: np.ndarray
) -> tuple[str | None, np.ndarray | None, float]:
    overlaps = boxes.iou(box[None], xyxy)[0]
    overlaps[overlaps < np.array([_NEAR if other == name else MATCH for other in names])] = 0
    if not overlaps.any():
        return None, None, 0.0
    best = int(overlaps.argmax())
    return names[best], xyxy[best], float(overlaps[best])
