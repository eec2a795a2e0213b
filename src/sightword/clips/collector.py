"""Collecting an object's views from frames that come one at a time."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import ArrayLike

from sightword import boxes
from sightword.clips.follower import Follower
from sightword.clips.looks import Look
from sightword.errors import DataError, SettingError
from sightword.io.dataset import Dataset, Sample
from sightword.io.images import ImageLike, read_image
from sightword.io.mask_crop import MaskCrop

MOST_VIEWS = 24  # one every 15 degrees of a turn
_MOST_BYTES = 300_000_000  # of kept frames: twelve at 4K
_FEWEST_PIXELS = 8  # along a side of the first box
_NEW = 18.0  # the `Look.gap` from every kept view at which a frame shows something new
_SHARP = 0.85  # of the median sharpness of recent frames
_RECENT = 15  # frames
_WHOLE = 0.8  # of the first box's area; less, just before a loss, is taken to be a part
_FADING = 20  # frames before a loss in which that is so
_PATIENCE = 5  # frames in a row without the object, after which it is lost


@dataclass(frozen=True, eq=False)
class _Kept:
    number: int
    look: Look
    sample: Sample


class ViewCollector:
    """Follows an object from one box, and keeps the sharp frames that show something new.

    Parameters
    ----------
    name : the object.
    frame : the first frame: an RGB array, a PIL image or a path. It is always kept.
    xyxy : a tight box around the object in it.
    most_views : how many to keep. Past that, the view most like another one makes way.
        Fewer are kept of frames so large that they would take over 300 MB.

    Attributes
    ----------
    xyxy : float32, shape (4,). Where the object was last seen.
    lost : whether it has been missed for several frames. Later frames are then passed over.
    last_seen : the number of the last frame that showed it. The first frame is 0.
    """

    def __init__(
        self, name: str, frame: ImageLike, xyxy: ArrayLike, *, most_views: int = MOST_VIEWS
    ) -> None:
        if not isinstance(most_views, int) or most_views < 1:
            raise SettingError(f"most_views must be a whole number, 1 or more, not {most_views!r}")
        rgb = read_image(frame)
        self._size = width, height = rgb.shape[1::-1]
        box = boxes.clipped(Sample(rgb, [name], xyxy).xyxy[0], self._size)
        if boxes.sizes(box).min() < _FEWEST_PIXELS:
            raise DataError(
                f"the box of {name!r} must cover at least {_FEWEST_PIXELS} pixels each way of the "
                f"{width} x {height} frame; boxes are x0, y0, x1, y1 in pixels"
            )
        self.name: str = name
        self.xyxy: np.ndarray = box
        self.lost: bool = False
        self.last_seen: int = 0
        self._room = min(most_views, max(2, _MOST_BYTES // rgb.nbytes))
        self._follower, self._number, self._new = Follower(rgb, box.astype(float)), 0, _NEW
        self._cut_at_first = self._cut_sides()
        look = Look.of(self._follower.window, self._follower.mask)
        self._sharpness = deque([look.sharpness], _RECENT)
        self._kept = [_Kept(0, look, self._sample(rgb))]

    @property
    def samples(self) -> list[Sample]:
        """The kept frames in order, each with the object's box and outline."""
        return [kept.sample for kept in self._kept]

    @property
    def frame_numbers(self) -> list[int]:
        """Which frames `samples` are."""
        return [kept.number for kept in self._kept]

    def dataset(self) -> Dataset:
        """The `samples`, for `Detector.fit` or `Detector.add`."""
        return Dataset(self.samples)

    def update(self, frame: ImageLike) -> bool:
        """Follow the object into the next frame, and say whether that frame was kept."""
        if self.lost:
            return False
        rgb = read_image(frame)
        if rgb.shape[1::-1] != self._size:
            sizes = (f"{width} x {height}" for width, height in (self._size, rgb.shape[1::-1]))
            raise DataError("the frames change size, from {} to {}".format(*sizes))
        self._number += 1
        before = self._follower.window
        if not self._follower.update(rgb):
            self.lost = self._number - self.last_seen >= _PATIENCE
            if self.lost:
                self._drop_dwindling()
            return False
        self.xyxy, self.last_seen = self._follower.box.astype(np.float32), self._number
        if self._follower.window is before:  # it has hardly moved
            return False
        look = Look.of(self._follower.window, self._follower.mask)
        self._sharpness.append(look.sharpness)
        if (
            look.sharpness < _SHARP * np.median(self._sharpness)
            or (self._cut_sides() & ~self._cut_at_first).any()
            or min(look.gap(kept.look) for kept in self._kept) <= self._new
        ):
            return False
        self._kept.append(_Kept(self._number, look, self._sample(rgb)))
        if len(self._kept) > self._room:
            self._thin()
        return self._kept[-1].number == self._number

    def _cut_sides(self) -> np.ndarray:
        """Whether the frame's edge cuts the object, on each side."""
        return np.abs(self.xyxy - (0, 0, *self._size)) < 1

    def _drop_dwindling(self) -> None:
        """An object that went behind something showed only a part in its last views."""
        first, *later = self._kept
        least = _WHOLE * boxes.areas(first.sample.xyxy[0])
        self._kept = [first] + [
            kept
            for kept in later
            if kept.number < self.last_seen - _FADING or boxes.areas(kept.sample.xyxy[0]) >= least
        ]

    def _thin(self) -> None:
        """Drop the less sharp of the two views most alike, and ask more of later frames."""
        pair = min(combinations(self._kept, 2), key=lambda two: two[0].look.gap(two[1].look))
        self._new = max(self._new, pair[0].look.gap(pair[1].look))
        self._kept.remove(min((k for k in pair if k.number), key=lambda k: k.look.sharpness))

    def _sample(self, rgb: np.ndarray) -> Sample:
        window, mask = self._follower.window, self._follower.mask
        size = np.rint(window.step * mask.shape[::-1]).astype(int).tolist()
        pixels = cv2.resize(mask.astype(np.float32), size) >= 0.5
        outlines = MaskCrop(window.corner[0], window.corner[1], pixels).polygons
        return Sample(rgb, [self.name], self.xyxy, [outlines])

    def __repr__(self) -> str:
        return f"<ViewCollector: {self.name}, {len(self._kept)} views{', lost' * self.lost}>"
