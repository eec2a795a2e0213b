"""Join data sets into one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sightword.io.dataset import Dataset, Sample


def merge(parts: Sequence[Dataset]) -> Dataset:
    """Join data sets. Their ids are kept unless they clash.

    An image that occurs twice becomes one sample with the boxes of both: otherwise each copy
    would teach the other's objects as background.
    """
    if len(parts) == 1:
        return parts[0]
    by_file: dict[Path | Sample, Sample] = {}
    for part in parts:
        for sample in part:
            file = sample.path.resolve() if sample.path else sample
            by_file[file] = _union(by_file[file], sample) if file in by_file else sample
    samples = list(by_file.values())

    image_ids = [sample.image_id for sample in samples if sample.image_id is not None]
    if len(set(image_ids)) < len(image_ids):
        samples = [replace(sample, image_id=None) for sample in samples]
    pairs = sorted({pair for part in parts for pair in part.category_ids.items()})
    category_ids = dict(pairs)
    if len(set(category_ids.values())) < len(pairs):
        category_ids = {}
    notices = [notice for part in parts for notice in part.notices]
    return Dataset(samples, category_ids, notices, [f for part in parts for f in part.label_files])


def _union(first: Sample, second: Sample) -> Sample:
    """`Sample` itself keeps a repeated box once."""
    polygons = [parts for s in (first, second) for parts in s.polygons or [()] * len(s.names)]
    return Sample(
        first.image,
        first.names + second.names,
        np.concatenate([first.xyxy, second.xyxy]),
        polygons if any(polygons) else (),
        np.unique(np.concatenate([first.ignore, second.ignore]), axis=0),
        portrait=first.portrait and second.portrait,
        image_id=second.image_id if first.image_id is None else first.image_id,
    )
