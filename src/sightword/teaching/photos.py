"""Reading the training set: its views, and some whole photos for their backgrounds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.features.frame import Frame
from sightword.io.dataset import Dataset, Sample
from sightword.progress import Progress, tracked
from sightword.teaching.examples import Example
from sightword.teaching.views import View, halvings

_MOST_PIXELS = 60_000_000  # of whole photos kept in memory


@dataclass(frozen=True, eq=False)
class Photo:
    """A whole photo at working resolution, with the views in it and the regions to pass over."""

    layers: list[np.ndarray]
    views: list[View]
    boxes: np.ndarray
    ignore: np.ndarray


def read_photos(
    data: Dataset,
    numbers: Mapping[str, int],
    to_frame: Callable[[np.ndarray], Frame],
    find_known: Callable[[Frame], np.ndarray],
    resolution: int,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[list[View], list[Photo]]:
    """``find_known`` gives the boxes of objects learned before, which are no background."""
    scenes = [i for i, sample in enumerate(data) if not sample.portrait]
    kept = set(rng.permutation(scenes)[: max(8, _MOST_PIXELS // resolution**2)].tolist())

    def read(item: tuple[int, Sample]) -> tuple[list[View], Photo | None]:
        index, sample = item
        image, alpha = sample.read_with_alpha()
        example = Example.of(sample, numbers, to_frame(image), alpha)
        sides = np.sqrt(boxes.areas(example.boxes))
        # A box that fills its picture says nothing of how large the object will appear.
        sides[sample.portrait | (sides**2 > 0.6 * np.prod(example.frame.size))] = 0
        polygons = sample.polygons or [()] * len(sides)
        inside = boxes.clipped(sample.xyxy, example.frame.input_size)
        views = [
            View.cut(int(number), image, alpha, box, outline, inside, float(side))
            for number, box, outline, side in zip(
                example.objects, inside, polygons, sides, strict=True
            )
        ]
        if index not in kept:
            return views, None
        known = find_known(example.frame)
        known = known[(boxes.iou(known, example.boxes) < 0.5).all(1)]
        ignore = np.concatenate([example.ignore, known])
        return views, Photo(halvings(example.frame.rgb), views, example.boxes, ignore)

    results = list(tracked(stream(read, enumerate(data)), "Reading photos", len(data), progress))
    return [v for views, _ in results for v in views], [photo for _, photo in results if photo]
