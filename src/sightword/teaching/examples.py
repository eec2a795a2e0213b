"""A labelled image at working resolution, ready to learn from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from sightword import boxes
from sightword.errors import DataError
from sightword.features.frame import Frame, resized
from sightword.io.dataset import Sample


@dataclass(frozen=True)
class Example:
    """A frame, with boxes cut to its edges and everything in its pixels.

    Attributes
    ----------
    objects : the number of each box's object.
    polygons : per box, the outlines of the object; empty where unknown.
    alpha : uint8 opacity, or None where all is opaque.
    """

    frame: Frame
    objects: np.ndarray
    boxes: np.ndarray
    polygons: list[list[np.ndarray]]
    alpha: np.ndarray | None
    ignore: np.ndarray

    @classmethod
    def read(
        cls, sample: Sample, numbers: Mapping[str, int], resolution: int, scale: float = 1.0
    ) -> Example:
        image, alpha = sample.read_with_alpha()
        return cls.of(sample, numbers, Frame.within(image, resolution, scale), alpha)

    @classmethod
    def of(
        cls, sample: Sample, numbers: Mapping[str, int], frame: Frame, alpha: np.ndarray | None
    ) -> Example:
        inside = boxes.clipped(frame.boxes_from_input(sample.xyxy), frame.size)
        for name, area in zip(sample.names, boxes.areas(inside), strict=True):
            if area <= 0:
                raise DataError(f"{sample.title}: the box of {name!r} lies outside the image")
        polygons = sample.polygons or [()] * len(inside)
        return cls(
            frame,
            np.array([numbers[name] for name in sample.names], int),
            inside,
            [[part * frame.zoom for part in parts] for parts in polygons],
            None if alpha is None else resized(alpha, frame.scale),
            frame.boxes_from_input(sample.ignore),
        )

    def mask(self, index: int) -> np.ndarray | None:
        """Which pixels of the frame are this box's object, or None if the labels don't say."""
        opaque = None if self.alpha is None else self.alpha > 127
        if not self.polygons[index]:
            return opaque
        drawn = np.zeros(self.frame.grey.shape, np.uint8)
        for part in self.polygons[index]:
            cv2.fillPoly(drawn, [np.round(part.clip(-1e6, 1e6) - 0.5).astype(np.int32)], 1)
        return drawn > 0 if opaque is None else (drawn > 0) & opaque

    def on_objects(self, points: np.ndarray) -> np.ndarray:
        """Whether each (x, y) pixel is on each box's object, shape (n_boxes, n_points)."""
        on = boxes.contain(self.boxes, points)
        for index in range(len(on)):
            if (mask := self.mask(index)) is not None:
                on[index] &= mask[points[:, 1], points[:, 0]]
        return on
