"""A view: one labelled copy of an object, cut out of its photo."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from sightword import boxes
from sightword.features.frame import resized
from sightword.features.pyramid import ring
from sightword.teaching.masks import estimate_mask
from sightword.teaching.masks.backdrops import holes
from sightword.teaching.masks.crops import WHOLE, guessed_masks
from sightword.teaching.warping import halvings

PRINTED = 0.3
"""The `View.print_share` from which an object counts as printed, and not plain."""

MOST_SIDE = 224  # the root of a view's area, in pixels
_MARGIN = 0.2


@dataclass(frozen=True, eq=False)
class View:
    """
    Attributes
    ----------
    number : its object.
    rgb, mask : uint8; the box with a margin, and the object's opacity in it.
    box : in the pixels of ``rgb``.
    """

    number: int
    rgb: np.ndarray
    mask: np.ndarray
    box: np.ndarray

    @classmethod
    def cut(
        cls,
        number: int,
        image: np.ndarray,
        alpha: np.ndarray | None,
        box: np.ndarray,
        polygons: tuple[np.ndarray, ...],
        others: np.ndarray,
    ) -> View:
        """Cut from the full-size image, where small objects still have their detail."""
        margin = _MARGIN * boxes.sides(box)
        bounds = np.concatenate([np.floor(box[:2] - margin), np.ceil(box[2:] + margin)])
        x0, y0, x1, y1 = boxes.clipped(bounds, image.shape[1::-1]).astype(int)
        size = boxes.sizes(box)
        scale = min(1.0, MOST_SIDE / np.sqrt(size.prod()), 3 * MOST_SIDE / size.max())
        rgb = np.ascontiguousarray(resized(image[y0:y1, x0:x1], scale))
        zoom = np.divide(rgb.shape[1::-1], (x1 - x0, y1 - y0))
        moved = (np.vstack([box, others]) - (x0, y0, x0, y0)) * np.tile(zoom, 2)
        box, others = moved[0].astype(np.float32), moved[1:]

        mask = np.zeros(rgb.shape[:2], np.uint8)
        (left, top), (right, bottom) = np.floor(box[:2]).astype(int), np.ceil(box[2:]).astype(int)
        within = mask.copy()
        within[top:bottom, left:right] = 255
        for polygon in polygons:
            corners = ((polygon - (x0, y0)) * zoom - 0.5).clip(-1e6, 1e6)
            cv2.fillPoly(mask, [corners.round().astype(np.int32)], 255)
        opacity = within if alpha is None else resized(alpha[y0:y1, x0:x1], scale) & within
        if not polygons:
            mask = within if (opacity != within).any() else estimate_mask(rgb, box, others)
        mask = np.minimum(mask, opacity)
        if alpha is not None:  # what a cut-out hides is not kept
            rgb = rgb * (resized(alpha[y0:y1, x0:x1], scale) > 0)[..., None]
        return cls(number, rgb, mask if (mask > 127).any() else within, box)

    def guesses(self) -> list[View]:
        """Itself. A crop that shows no backdrop may be all object or not, so it is also cut in
        other ways: otherwise its frame would be learned as its outline. A hole may be print, so
        that too is shown both ways."""
        return [self, *self._other_cuts]

    @cached_property
    def _other_cuts(self) -> list[View]:
        if self.pierced is not self:
            return [self.pierced]
        masks = guessed_masks(self.rgb) if self.fills_its_crop else []
        return [replace(self, mask=np.minimum(mask, self.mask)) for mask in masks]

    @cached_property
    def pierced(self) -> View:
        """Without the holes through which its backdrop shows, as another one would."""
        found = holes(self.rgb, self.mask > 127)
        return replace(self, mask=self.mask * ~found) if found.any() else self

    @cached_property
    def hull(self) -> np.ndarray:
        """The object's convex outline, stretched to touch its box: float32, shape (n, 2)."""
        solid = (self.mask > 127).view(np.uint8)
        rims = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        points = cv2.convexHull(np.concatenate(rims)).reshape(-1, 2).astype(np.float32)
        low, span = points.min(0), np.ptp(points, axis=0)
        if span.min() < 1:
            return boxes.corners(self.box)
        return (points - low) / span * boxes.sizes(self.box) + self.box[:2]

    def rim(self, count: int) -> np.ndarray:
        """The points of its hull that lie furthest in so many directions."""
        return self.hull[(self.hull @ ring(1, count).T).argmax(0)]

    @property
    def from_units(self) -> np.ndarray:
        """The homography from box sides, counted from the box's centre, to its pixels."""
        side, (x, y) = boxes.sides(self.box), boxes.centres(self.box)
        return np.array([[side, 0, x], [0, side, y], [0, 0, 1]])

    @cached_property
    def area(self) -> int:
        return cv2.countNonZero((self.mask > 127).view(np.uint8))

    @property
    def fills_its_crop(self) -> bool:
        """Whether no backdrop was found, so that the object may or may not end at the border."""
        return self.area > WHOLE * self.mask.size

    @cached_property
    def colour(self) -> np.ndarray:
        return np.array(cv2.mean(self.rgb, self.mask)[:3])

    @cached_property
    def chroma(self) -> np.ndarray:
        """Shape (3, 3): how much each two channels differ, on average."""
        planes = cv2.split(self.rgb)
        return np.array(
            [[cv2.mean(cv2.absdiff(a, b), self.mask)[0] for a in planes] for b in planes]
        )

    @property
    def print_share(self) -> float:
        """The share of the object's inside that has fine contrast, at a common size."""
        scale = 64 / boxes.sides(self.box)
        grey = cv2.cvtColor(resized(self.rgb, scale), cv2.COLOR_RGB2GRAY).astype(np.float32)
        inside = cv2.erode(resized(self.mask, scale), np.ones((9, 9), np.uint8)) > 200
        detail = cv2.blur(np.abs(grey - cv2.blur(grey, (3, 3))), (5, 5))
        return float((detail > 0.04 * (grey.mean() + 20))[inside].mean()) if inside.any() else 0.0

    @property
    def rgba(self) -> np.ndarray:
        return cv2.merge([*cv2.split(self.rgb), self.mask])

    @property
    def layers(self) -> list[np.ndarray]:
        """RGBA at every halving, to shrink from without aliasing."""
        return halvings(self.rgba)
