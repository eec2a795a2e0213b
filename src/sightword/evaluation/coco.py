"""Matching detections to labels, by pycocotools."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from sightword.detections import Detections
from sightword.io.dataset import Dataset


def coco_evaluation(data: Dataset, found: Sequence[Detections], names: Sequence[str]) -> COCOeval:
    """An evaluated and accumulated COCOeval. Image i and name k have the ids i and k; a label's
    or detection's ``row`` is its place in its sample or `Detections`."""
    numbers = {name: number for number, name in enumerate(names)}
    labels: list[dict[str, Any]] = []
    results: list[dict[str, Any]] = []
    for image, (sample, detections) in enumerate(zip(data, found, strict=True)):
        for row, (name, box) in enumerate(zip(sample.names, sample.xyxy, strict=True)):
            labels.append(_annotation(image, numbers[name], box, row=row))
        for box in sample.ignore:
            labels += [_annotation(image, number, box, iscrowd=1) for number in numbers.values()]
        for row, (name, box) in enumerate(zip(detections.names, detections.xyxy, strict=True)):
            score = float(detections.scores[row])
            results.append(_annotation(image, numbers[name], box, score=score, row=row))
    with contextlib.redirect_stdout(io.StringIO()):
        sets = (_indexed(rows, len(data), len(names)) for rows in (labels, results))
        evaluation = COCOeval(*sets, "bbox")
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, np.inf]], ["all"]
        # COCO's limit of 100 an object and image stands, unless the labels themselves pass it.
        evaluation.params.maxDets = [max(100, *(2 * len(sample.names) for sample in data))]
        evaluation.evaluate()
        evaluation.accumulate()
    return evaluation


def _annotation(image: int, category: int, box: np.ndarray, **more: Any) -> dict[str, Any]:
    x0, y0, x1, y1 = box.tolist()
    shape = {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0), "iscrowd": 0}
    return {"image_id": image, "category_id": category, **shape, **more}


def _indexed(annotations: list[dict[str, Any]], n_images: int, n_names: int) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [{"id": i} for i in range(n_images)],
        "categories": [{"id": i} for i in range(n_names)],
        "annotations": [{"id": i, **row} for i, row in enumerate(annotations, 1)],
    }
    coco.createIndex()
    return coco
