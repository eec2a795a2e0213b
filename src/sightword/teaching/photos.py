"""Reading the training set: its lessons, and some whole photos for their backgrounds."""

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
from sightword.teaching.lessons import Lessons
from sightword.teaching.views import View

_MOST_PIXELS = 60_000_000  # of whole photos kept in memory


@dataclass(frozen=True, eq=False)
class Photo:
    """A whole photo at working resolution, with the views in it and the regions to pass over."""

    rgb: np.ndarray
    views: list[View]
    boxes: np.ndarray
    ignore: np.ndarray


@dataclass(frozen=True, eq=False)
class Reading:
    """What one sample gave."""

    lessons: Lessons
    views: list[View]
    photo: Photo | None


def read_samples(
    data: Dataset,
    numbers: Mapping[str, int],
    zoom_for: Callable[[np.ndarray], float],
    find_known: Callable[[np.ndarray], np.ndarray],
    rng: np.random.Generator,
    progress: Progress,
) -> list[Reading]:
    """``find_known`` gives the boxes of objects learned before, which are no background."""
    turns = rng.permutation(np.cumsum([not sample.portrait for sample in data]).max())
    turn_of = dict(zip((i for i, s in enumerate(data) if not s.portrait), turns, strict=True))

    def read(item: tuple[int, Sample]) -> Reading:
        index, sample = item
        image, alpha = sample.read_with_alpha()
        frame = Frame(image, zoom_for(image))
        example = Example.of(sample, numbers, frame, None)
        polygons = sample.polygons or [()] * len(sample.names)
        inside = boxes.clipped(sample.xyxy, frame.input_size)
        views = [
            View.cut(int(number), image, alpha, box, outline, inside)
            for number, box, outline in zip(example.objects, inside, polygons, strict=True)
        ]
        lessons = Lessons.of(views, image, inside, portrait=sample.portrait)
        if turn_of.get(index, np.inf) * np.prod(frame.size) > _MOST_PIXELS:
            return Reading(lessons, views, None)
        known = frame.boxes_from_input(find_known(image))
        known = known[(boxes.iou(known, example.boxes) < 0.5).all(1)]
        ignore = np.concatenate([example.ignore, known])
        return Reading(lessons, views, Photo(frame.rgb, views, example.boxes, ignore))

    return list(tracked(stream(read, enumerate(data)), "Reading photos", len(data), progress))
