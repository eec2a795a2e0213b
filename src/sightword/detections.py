"""The result of a detection: parallel arrays, best first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sightword import boxes
from sightword.errors import SettingError, SetupError

_AT_EDGE = 0.02  # of a box's side, by which it may be misplaced
# The keys of supervision's ``data``, and the columns that fill them.
_DATA = {
    "class_name": "names",
    "angle": "angles",
    "centre": "centres",
    "outline": "outlines",
    "cut": "cut",
    "fit": "fits",
    "reference": "references",
    "position": "positions",
    "rotation": "rotations",
    "ambiguous": "ambiguous",
}


@dataclass(frozen=True, eq=False)
class Detections:
    """Objects found in one image. Index it like an array: ``found[found.scores > 0.8]``.

    Attributes
    ----------
    xyxy : float32, shape (n, 4)
        Boxes as x0, y0, x1, y1, in pixels of the upright input image.
    scores : float32, shape (n,)
        In 0..1, comparable between objects.
    names : str, shape (n,)
    angles : float32, shape (n,)
        Turn from the reference view, in degrees clockwise; NaN where unknown, or if it is round.
    outlines : float32, shape (n, 4, 2)
        The (x, y) corners of the reference's box, clockwise from its top left, carried by the
        pose; NaN where the pose is unknown.
    centres : float32, shape (n, 2)
        The middle of that box, carried likewise; with no pose, the middle of ``xyxy``.
    cut : bool, shape (n,)
        Whether the frame's edge cuts the copy.
    fits : float32, shape (n,)
        From 0 to 1: the share of the view's edges that the pose lays on edges; NaN with no pose.
    references : str, shape (n,)
        The id of the lesson that the pose is measured from; empty with no pose.
    image_size : (width, height)
    tracks : int, shape (n,), or None
        The id of each copy, the same from frame to frame. Only a `Tracker` sets it.
    mask_crops : `MaskCrop`, shape (n,), or None
        Each copy's part of `masks`, if those were asked for.
    positions, rotations : float64, shapes (n, 3) and (n, 4), or None without a camera
        The face's centre, and its quaternion (x, y, z, w), in OpenCV's camera frame; NaN where
        unknown.
    ambiguous : bool, shape (n,), or None
        Whether the opposite tilt explains the image as well as ``rotations`` does.
    axes : float32, shape (n, 3, 2), or None
        Where the tips of the face's x, y and z axes lie in the image, each half its width long.
    """

    xyxy: np.ndarray
    scores: np.ndarray
    names: np.ndarray
    angles: np.ndarray
    outlines: np.ndarray
    centres: np.ndarray
    cut: np.ndarray
    fits: np.ndarray
    references: np.ndarray
    image_size: tuple[int, int]
    tracks: np.ndarray | None = None
    mask_crops: np.ndarray | None = None
    positions: np.ndarray | None = None
    rotations: np.ndarray | None = None
    ambiguous: np.ndarray | None = None
    axes: np.ndarray | None = None

    @classmethod
    def of(
        cls, xyxy: ArrayLike, scores: ArrayLike, names: ArrayLike, image_size: tuple[int, int]
    ) -> Detections:
        """Boxes with no pose. One that touches the frame's edge counts as cut."""
        xyxy = np.array(xyxy, np.float32).reshape(-1, 4)
        angles, outlines, fits = (
            np.full((len(xyxy), *shape), np.nan, np.float32) for shape in ((), (4, 2), ())
        )
        room = np.minimum(xyxy[:, :2], image_size - xyxy[:, 2:])
        cut = (room < _AT_EDGE * boxes.sizes(xyxy)).any(1)
        pose = angles, outlines, boxes.centres(xyxy), cut, fits, np.full(len(xyxy), "", "U12")
        return cls(xyxy, np.array(scores, np.float32), np.array(names, str), *pose, image_size)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: Any) -> Detections:
        rows = np.atleast_1d(np.arange(len(self))[index])
        return replace(self, **{name: column[rows] for name, column in self.columns().items()})

    def columns(self) -> dict[str, Any]:
        """The parallel arrays, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    @cached_property
    def masks(self) -> np.ndarray | None:
        """Bool, shape (n, height, width), built when first read; None unless asked for."""
        if self.mask_crops is None:
            return None
        masks = np.zeros((len(self), *self.image_size[::-1]), bool)
        for mask, crop in zip(masks, self.mask_crops, strict=True):
            mask[crop.window] = crop.pixels
        return masks

    @property
    def polygons(self) -> list[list[np.ndarray]] | None:
        """For each copy, the (x, y) corners of each piece of its mask; None unless asked for."""
        return None if self.mask_crops is None else [crop.polygons for crop in self.mask_crops]

    def counts(self) -> dict[str, int]:
        """How many of each object were found."""
        return dict(sorted(Counter(self.names.tolist()).items()))

    def to_supervision(self, names: Sequence[str] | None = None) -> Any:
        """As ``supervision.Detections``. Pass ``detector.names`` for class ids that never vary."""
        try:
            import supervision
        except ImportError as error:
            raise SetupError("this needs supervision: pip install supervision") from error
        present = self.names.tolist()
        known = sorted(set(present)) if names is None else names
        numbers = {name: i for i, name in enumerate(known)}
        if unknown := sorted(set(present) - set(numbers)):
            raise SettingError(f"names lacks {', '.join(unknown)}; pass the detector's names")
        columns = self.columns()
        data = {key: columns[name].copy() for key, name in _DATA.items() if name in columns}
        return supervision.Detections(
            xyxy=self.xyxy.reshape(-1, 4).copy(),
            confidence=self.scores.copy(),
            class_id=np.array([numbers[name] for name in present], int),
            tracker_id=None if self.tracks is None else self.tracks.copy(),
            mask=self.masks,
            data=data,
        )

    def to_dicts(self) -> list[dict[str, Any]]:
        """One JSON-ready dictionary per detection."""
        records = []
        for i, name in enumerate(self.names.tolist()):
            record = {
                "name": name,
                "score": round(float(self.scores[i]), 4),
                "xyxy": self.xyxy[i].astype(float).round(1).tolist(),
                "angle": None if np.isnan(self.angles[i]) else round(float(self.angles[i]), 2),
                "centre": self.centres[i].astype(float).round(2).tolist(),
                "cut": bool(self.cut[i]),
            }
            if np.isfinite(self.outlines[i]).all():
                record["outline"] = self.outlines[i].astype(float).round(2).tolist()
                record["fit"] = round(float(self.fits[i]), 2)
                record["reference"] = str(self.references[i])
            if self.tracks is not None:
                record["track"] = int(self.tracks[i])
            if self.mask_crops is not None:
                record["polygons"] = [piece.tolist() for piece in self.mask_crops[i].polygons]
            records.append(record | self._in_space(i))
        return records

    def _in_space(self, i: int) -> dict[str, Any]:
        if self.positions is None or self.rotations is None or self.ambiguous is None:
            return {}
        if np.isnan(self.positions[i]).any():
            return dict.fromkeys(("position", "rotation", "ambiguous"))
        return {
            "position": self.positions[i].round(6).tolist(),
            "rotation": self.rotations[i].round(6).tolist(),
            "ambiguous": bool(self.ambiguous[i]),
        }
