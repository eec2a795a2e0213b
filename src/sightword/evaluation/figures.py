"""Figures of merit for a detector on labelled images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from sightword import boxes
from sightword.detections import Detections
from sightword.evaluation.coco import coco_evaluation
from sightword.hypotheses import THRESHOLD
from sightword.io.dataset import Dataset

HEADINGS = (
    "object",
    "boxes",
    "AP50",
    "AP",
    "detection rate",
    "false-positive rate",
    "ROC area",
    "count error",
)
"""Of the fields of `ObjectFigures`, in tables."""


@dataclass(frozen=True)
class ObjectFigures:
    """One object's figures. None marks one that the data leaves undefined.

    The two rates and the ROC area are about presence: is it reported anywhere in the image?
    ``count_error`` is the mean absolute error of its count, over all images.
    """

    name: str
    boxes: int
    ap50: float | None
    ap: float | None
    detection_rate: float | None
    false_positive_rate: float | None
    roc_area: float | None
    count_error: float


class Figures:
    """Every candidate of every image, measured against the labels.

    Attributes
    ----------
    ap50, ap : COCO's average precision at IoU 0.5, and over 0.5 to 0.95.
    precision, recall, f1 : over all boxes at IoU 0.5, at the learned thresholds.
    count_error : the objects miscounted per image, summed over the names.
    objects : the figures of each name that the model or the labels have.
    best_scores, labelled, counted : shape (n_images, n_names).
    hits, missed : per image, which candidates are right (1), wrong (0) or ignored (-1), and
        which labelled boxes no detection matched.
    curves : precision at recalls 0, 0.01 ... 1 and IoU 0.5, shape (101, n_names).
    """

    def __init__(self, data: Dataset, found: Sequence[Detections], known: Sequence[str]) -> None:
        self.data, self.found = data, found
        self.names = sorted({*known, *data.names})
        self.unknown = sorted(set(data.names) - set(known))
        self._tally_presence()
        coco = coco_evaluation(data, found, self.names)
        self._tally_matches(coco)
        precisions = coco.eval["precision"][..., 0, 0]
        self.curves = precisions[0]
        self.objects = [self._figures(k, precisions[..., k]) for k in range(len(self.names))]
        self.ap50 = float(np.mean([row.ap50 for row in self.objects if row.ap50 is not None]))
        self.ap = float(np.mean([row.ap for row in self.objects if row.ap is not None]))
        self.count_error = sum(row.count_error for row in self.objects)

    def to_dict(self) -> dict[str, Any]:
        """The totals and each object's figures, as `eval --json` prints them."""
        totals = ("ap50", "ap", "precision", "recall", "f1", "count_error")
        return {
            "images": len(self.data),
            **{name: getattr(self, name) for name in totals},
            "objects": [vars(row) for row in self.objects],
        }

    def _tally_presence(self) -> None:
        numbers = {name: number for number, name in enumerate(self.names)}
        self.best_scores, self.labelled, self.counted = np.zeros((3, len(self.data), len(numbers)))
        for image, (sample, found) in enumerate(zip(self.data, self.found, strict=True)):
            objects = np.array([numbers[name] for name in found.names], int)
            counts = _outside(found.xyxy, sample.ignore) | np.isin(found.names, sample.names)
            np.maximum.at(self.best_scores[image], objects[counts], found.scores[counts])
            np.add.at(self.labelled[image], [numbers[name] for name in sample.names], 1)

    def _tally_matches(self, coco: Any) -> None:
        self.hits = [np.zeros(len(found), int) for found in self.found]
        self.missed = [np.ones(len(sample.names), bool) for sample in self.data]
        right = 0
        for result in filter(None, coco.evalImgs):
            image, verdicts = result["image_id"], (result["dtMatches"][0], result["dtIgnore"][0])
            for detection, label, ignored in zip(result["dtIds"], *verdicts, strict=True):
                row = coco.cocoDt.anns[detection]["row"]
                self.hits[image][row] = -1 if ignored else int(label > 0)
                if not ignored and self.found[image].scores[row] >= THRESHOLD:
                    self.counted[image, result["category_id"]] += 1
                    if label:
                        self.missed[image][coco.cocoGt.anns[int(label)]["row"]] = False
                        right += 1
        reported, labelled = float(self.counted.sum()), float(self.labelled.sum())
        self.precision, self.recall = right / max(reported, 1), right / labelled
        self.f1 = 2 * right / (reported + labelled)

    def _figures(self, k: int, precisions: np.ndarray) -> ObjectFigures:
        present, scores = self.labelled[:, k] > 0, self.best_scores[:, k]
        some, every = present.any(), present.all()
        return ObjectFigures(
            name=self.names[k],
            boxes=int(self.labelled[:, k].sum()),
            ap50=float(precisions[0].mean()) if some else None,
            ap=float(precisions.mean()) if some else None,
            detection_rate=float((scores[present] >= THRESHOLD).mean()) if some else None,
            false_positive_rate=None if every else float((scores[~present] >= THRESHOLD).mean()),
            roc_area=float(roc_auc_score(present, scores)) if some and not every else None,
            count_error=float(np.abs(self.counted[:, k] - self.labelled[:, k]).mean()),
        )


def _outside(found: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """Whether each box lies mostly outside every region."""
    return (boxes.intersections(found, regions) < 0.5 * boxes.areas(found)[:, None]).all(1)
