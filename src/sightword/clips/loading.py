"""A data set from a video file and boxes on its first frame."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sightword.clips.collector import MOST_VIEWS, ViewCollector
from sightword.errors import DataError, SettingError
from sightword.io.dataset import Dataset, Sample
from sightword.progress import Progress, silent
from sightword.video.reader import Video


def load_clip(
    path: str | os.PathLike[str],
    boxes: Mapping[str, ArrayLike],
    *,
    most_views: int = MOST_VIEWS,
    progress: Progress = silent,
) -> Dataset:
    """Follow objects through a video file, and return their views for `Detector.fit` or `add`.

    ``boxes`` gives each name its x0, y0, x1, y1 in the first frame, or a list of boxes if there are
    several copies. A `ViewCollector` follows each, and keeps at most ``most_views``. A sample's
    ``image_id`` is its frame's number. ``notices`` say what was kept, and where an object was lost.
    """
    if not isinstance(boxes, Mapping) or not boxes:
        raise SettingError('boxes must give each name its box, as {"mug": [10, 20, 110, 140]}')
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
        raise DataError(f"{path}: no such video file")
    notices: list[str] = []
    with Video(Path(path), notify=notices.append) as video:
        first = next(video).image
        collectors = [
            ViewCollector(name, first, box, most_views=most_views)
            for name, given in boxes.items()
            for box in _boxes_of(name, given)
        ]
        places = [_places(collectors, 0, first)]
        for frame in video:
            for collector in collectors:
                collector.update(frame.image)
            places.append(_places(collectors, frame.number, first))
            progress("Following", frame.number, max(video.length or 0, frame.number + 1))
            if all(collector.lost for collector in collectors):
                break
        progress("Following", len(places), len(places))
    samples = []
    for row, collector in enumerate(collectors):
        notices.append(_account(collector, video))
        for number, kept in zip(collector.frame_numbers, collector.samples, strict=True):
            others = np.delete(places[number], row, 0)
            samples.append(
                Sample(kept.image, kept.names, kept.xyxy, kept.polygons, others, image_id=number)
            )
    return Dataset(samples, notices=notices, label_files=[Path(path)])


def _boxes_of(name: str, given: ArrayLike) -> np.ndarray:
    try:
        array = np.array(given, float, ndmin=2)
    except (TypeError, ValueError):
        array = np.zeros(0)
    if array.shape[1:] != (4,) or not np.isfinite(array).all() or not array.size:
        raise DataError(f"the box of {name!r} must be four numbers, x0, y0, x1, y1, not {given!r}")
    return array


def _places(collectors: list[ViewCollector], number: int, frame: np.ndarray) -> np.ndarray:
    """Where each object is. One that is missed may be anywhere, so nothing is background."""
    anywhere = 0, 0, *frame.shape[1::-1]
    return np.array([c.xyxy if c.last_seen == number else anywhere for c in collectors], np.float32)


def _account(collector: ViewCollector, video: Video) -> str:
    numbers = collector.frame_numbers
    line = f"{collector.name}: kept {len(numbers)} view(s), frames {', '.join(map(str, numbers))}"
    if collector.lost:
        seconds = collector.last_seen / video.rate
        line += f". It was lost after frame {collector.last_seen} ({seconds:.1f} s)"
        line += f" of {video.name}, so later sides are not taught"
    return line
