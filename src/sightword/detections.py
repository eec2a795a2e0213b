"""The result of a detection: parallel arrays, best first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sightword import boxes
from sightword.errors import SettingError, SetupError

_AT_EDGE = 0.02  # of a box's side, by which it may be misplaced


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
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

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
        return supervision.Detections(
            xyxy=self.xyxy.reshape(-1, 4).copy(),
            confidence=self.scores.copy(),
            class_id=np.array([numbers[name] for name in present], int),
            tracker_id=None if self.tracks is None else self.tracks.copy(),
            data={"class_name": self.names.copy(), "angle": self.angles.copy()},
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
                record["outline"] = self.outlines[i].astype(float).round(1).tolist()
                record["fit"] = round(float(self.fits[i]), 2)
                record["reference"] = str(self.references[i])
            if self.tracks is not None:
                record["track"] = int(self.tracks[i])
            records.append(record)
        return records
