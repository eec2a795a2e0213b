"""The few small views that a model keeps, so that it can learn more without the old photos."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sightword import boxes
from sightword.errors import ModelError
from sightword.io.model_file import checked
from sightword.teaching.views import View

SIDE = 96
_MOST_PER_OBJECT = 12


@dataclass(frozen=True, eq=False)
class Album:
    """One row per view: its object, its RGBA pixels squeezed into a square, its box in that
    square, and the width over the height that it had."""

    objects: np.ndarray
    pixels: np.ndarray
    boxes: np.ndarray
    aspects: np.ndarray

    @classmethod
    def of(cls, views: Sequence[View]) -> Album:
        squares = [
            cv2.resize(v.layers[0], (SIDE, SIDE), interpolation=cv2.INTER_AREA) for v in views
        ]
        sizes = np.array([view.mask.shape[::-1] for view in views], np.float32).reshape(-1, 2)
        xyxy = np.array([view.box for view in views], np.float32).reshape(-1, 4)
        return cls(
            np.array([view.number for view in views], np.int64),
            np.array(squares, np.uint8).reshape(-1, SIDE, SIDE, 4),
            boxes.clipped(xyxy * SIDE / np.tile(sizes, 2), (SIDE, SIDE)),
            (sizes[:, 0] / sizes[:, 1]).clip(0.01, 100),
        )

    def view(self, row: int) -> View:
        stretch = np.sqrt(self.aspects[row])
        size = round(SIDE * stretch), round(SIDE / stretch)
        rgba = cv2.resize(self.pixels[row], size)
        box = self.boxes[row] * np.array(size * 2, np.float32) / SIDE
        mask = rgba[..., 3].copy()
        mask[mask == mask.max()] = 255  # squeezing can fade a thin object away
        return View(int(self.objects[row]), rgba[..., :3].copy(), mask, box, 0)

    def with_more(self, views: Sequence[View]) -> Album:
        """Add views, keeping for each object a few that are spread over all it has had."""
        objects = np.array([*self.objects, *(view.number for view in views)], np.int64)
        kept = spread_rows(objects, _MOST_PER_OBJECT)
        old, new = kept[kept < len(self.objects)], kept[kept >= len(self.objects)]
        added = Album.of([views[row - len(self.objects)] for row in new])
        columns = zip(vars(self).values(), vars(added).values(), strict=True)
        return Album(*(np.concatenate([column[old], more]) for column, more in columns))

    def renumbered(self, numbers: np.ndarray) -> Album:
        """Give object i the number ``numbers[i]``; -1 drops it."""
        objects, *rest = (column[numbers[self.objects] >= 0] for column in vars(self).values())
        return Album(numbers[objects], *rest)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_objects: int) -> Album:
        objects = checked(arrays, "objects", np.int64, (None,), 0, n_objects - 1)
        xyxy = checked(arrays, "boxes", np.float32, (len(objects), 4), 0, SIDE)
        if (boxes.sizes(xyxy) <= 0).any():
            raise ModelError("a view's box has no area")
        pixels = checked(arrays, "pixels", np.uint8, (len(objects), SIDE, SIDE, 4))
        return cls(
            objects,
            pixels,
            xyxy,
            checked(arrays, "aspects", np.float32, (len(objects),), 0.009, 100),
        )


def spread_rows(objects: np.ndarray, most: int) -> np.ndarray:
    """Sorted rows: for each object at most ``most``, evenly spaced among its own."""
    order = np.argsort(objects, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(objects[order])) + 1)
    picks = [g[np.linspace(0, len(g) - 1, min(len(g), most)).round().astype(int)] for g in groups]
    return np.sort(np.concatenate(picks))
