"""Which pixels belong to each reported copy."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.detections import Detections
from sightword.hypotheses import THRESHOLD
from sightword.io.mask_crop import MaskCrop
from sightword.model import Model
from sightword.refine.cutting import cut_out, filled, holes, sampled_colours, see_through
from sightword.teaching.exemplars import SIDE
from sightword.teaching.views import PRINTED
from sightword.teaching.warping import halvings, warped

_WELL_FITTED = 0.75  # the fit from which the view's own mask is better than one cut by colour
_MARGIN = 0.25  # of a copy's side: the surroundings that show what the background is like
_MOST_VIEWS = 8  # of an object, that its looks are taken from
_LEAST_KEPT = 0.5  # of a rough pose's mask; a cut that keeps less has failed
_SPECK = 0.02  # of a mask's area

# What a claim on a pixel costs, beside the gap in colour, which is in levels of 255.
_OFF_CENTRE = 12  # per side of the copy; it parts touching copies of one colour
_MISFIT = 60  # per share of edges not seen: of two copies, the one on top shows more of its own
_DOUBT = 60  # per share of score missing
_UNLIKELY = 1000  # a candidate under the threshold takes nothing from one over it


class _Claim(NamedTuple):
    """A copy's mask if it were alone, and how badly each pixel of the crop suits it."""

    crop: MaskCrop
    costs: np.ndarray


class _Looks(NamedTuple):
    """An object's mean mask in its box, its colours, and whether it has print, and holes."""

    shape: np.ndarray
    colours: np.ndarray
    printed: bool
    pierced: bool


def with_masks(found: Detections, model: Model, rgb: np.ndarray) -> Detections:
    """Each pixel goes to the one copy whose claim on it costs least."""
    owners, least = np.zeros(rgb.shape[:2], np.int32), np.zeros(rgb.shape[:2], np.uint16)
    crops = []
    for number, (crop, costs) in enumerate(
        stream(_Claims(found, model, rgb), range(len(found))), 1
    ):
        won = crop.pixels & ((owners[crop.window] == 0) | (costs < least[crop.window]))
        owners[crop.window][won], least[crop.window][won] = number, costs[won]
        crops.append(crop)
    kept = [_tidied(crop, owners[crop.window] == n) for n, crop in enumerate(crops, 1)]
    return replace(found, mask_crops=np.array(kept, object))


def _tidied(crop: MaskCrop, won: np.ndarray) -> MaskCrop:
    """Without its margin, and without the specks that it won among another copy's pixels."""
    _, pieces, facts, _ = cv2.connectedComponentsWithStats(won.view(np.uint8), connectivity=4)
    areas = facts[:, cv2.CC_STAT_AREA]
    won = won & (areas >= _SPECK * won.sum())[pieces]
    x, y, width, height = cv2.boundingRect(won.view(np.uint8))
    pixels = won[y : y + max(height, 1), x : x + max(width, 1)].copy()
    return MaskCrop(crop.left + x, crop.top + y, pixels)


class _Claims:
    """Makes the claim of a row of ``found``."""

    def __init__(self, found: Detections, model: Model, rgb: np.ndarray) -> None:
        self._found, self._model, self._rgb = found, model, rgb
        self._lessons = {model.lessons.id_of(row): row for row in range(len(model.lessons))}
        self._view, self._holes = cache(model.lessons.view), cache(self._holes_of)
        self._layers = cache(lambda lesson: self._view(lesson).layers)
        self._looks = cache(self._looks_of)

    def __call__(self, row: int) -> _Claim:
        found, box = self._found, self._found.xyxy[row]
        fit, side = float(np.nan_to_num(found.fits[row])), max(float(boxes.sides(box)), 1)
        window = box + (_MARGIN * side + 1) * np.array([-1, -1, 1, 1])
        window = boxes.clipped(window, found.image_size).astype(int)
        left, top, right, bottom = window.tolist()
        seen = self._rgb[top:bottom, left:right]
        pixels, expected = self._alone(row, seen, window)
        if expected is None:
            expected = np.array(cv2.mean(seen, pixels.view(np.uint8))[:3])
        gaps = cv2.blur(np.abs(seen - expected.astype(np.float32)).max(2), (3, 3))
        x, y = found.centres[row]
        off_centre = np.hypot(np.arange(left, right) - x, np.arange(top, bottom)[:, None] - y)
        costs = gaps + _OFF_CENTRE * off_centre / side + _MISFIT * (1 - max(fit, _WELL_FITTED))
        costs += _DOUBT * (1 - found.scores[row]) + _UNLIKELY * (found.scores[row] < THRESHOLD)
        return _Claim(MaskCrop(left, top, pixels), costs.astype(np.uint16))

    def _alone(
        self, row: int, seen: np.ndarray, window: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The copy's mask in its window, and the colours that a trusted pose expects there."""
        found, looks = self._found, self._looks(self._found.names[row])
        box = found.xyxy[row] - np.tile(window[:2], 2)
        if found.references[row]:
            guess, expected = self._under_pose(row, seen, window)
            if found.fits[row] > _WELL_FITTED or looks.printed:
                return guess, expected
        else:
            guess = _stretched(looks.shape, box, seen.shape[:2])
        pixels = cut_out(seen, box, guess, looks.colours)
        if found.references[row] and (pixels & guess).sum() < _LEAST_KEPT * guess.sum():
            return guess, None
        return (pixels & ~holes(seen, pixels) if looks.pierced else pixels), None

    def _under_pose(
        self, row: int, seen: np.ndarray, window: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The reference view's mask and colours, laid on the window."""
        lesson, outline = self._lessons[self._found.references[row]], self._found.outlines[row]
        view = self._view(lesson)
        matrix = cv2.getPerspectiveTransform(boxes.corners(view.box), outline)
        scale = float(np.sqrt(cv2.contourArea(outline) + 1) / boxes.sides(view.box))
        laid = warped(self._layers(lesson), matrix, scale, window)
        pixels = laid[..., 3] > 127
        if taught := self._holes(lesson):
            gaps = warped(taught, matrix, scale, window) > 127
            pixels &= ~see_through(gaps, seen, ~pixels, laid[..., :3])
        return pixels, laid[..., :3]

    def _holes_of(self, lesson: int) -> list[np.ndarray]:
        """The `halvings` of the holes that a view's mask covers; none if it covers none."""
        view = self._view(lesson)
        found = holes(view.rgb, view.mask > 127)
        return halvings(255 * found.view(np.uint8)) if found.any() else []

    def _looks_of(self, name: str) -> _Looks:
        model = self._model
        if not len(model.lessons):
            return _Looks(np.ones((SIDE, SIDE), np.float32), sampled_colours([]), False, False)
        rows = model.views_of[model.names.index(name)][:_MOST_VIEWS]
        shape = model.exemplars.templates[rows, ..., 3].mean(0, dtype=np.float32)
        printed = bool(model.exemplars.printed[rows].mean() > PRINTED)
        first = self._view(rows[0]).mask > 127
        pierced = bool(self._holes(rows[0]) or (filled(first) & ~first).any())
        colours = sampled_colours([] if printed else [self._view(row) for row in rows])
        return _Looks(shape / max(shape.max(), 1), colours, printed, pierced)


def _stretched(shape: np.ndarray, box: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """A square shape, stretched over a box in a mask of this (height, width)."""
    (x, y), (left, top) = np.maximum(boxes.sizes(box), 1) / SIDE, box[:2]
    matrix = np.array([[x, 0, left], [0, y, top], [0, 0, 1]])
    return warped([shape], matrix, 1, np.array([0, 0, *size[::-1]])) >= 0.5
