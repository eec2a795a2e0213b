"""The result of a detection: parallel arrays, best first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sightword.errors import SettingError, SetupError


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
        Turn from the taught view, in degrees clockwise; NaN where unknown.
    outlines : float32, shape (n, 4, 2)
        The four corners (x, y) of the turned object; NaN where the pose is unknown.
    image_size : (width, height)
    tracks : int, shape (n,), or None
        The id of each copy, the same from frame to frame. Only a `Tracker` sets it.
    """

    xyxy: np.ndarray
    scores: np.ndarray
    names: np.ndarray
    angles: np.ndarray
    outlines: np.ndarray
    image_size: tuple[int, int]
    tracks: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: Any) -> Detections:
        rows = np.atleast_1d(np.arange(len(self))[index])
        return Detections(
            self.xyxy[rows],
            self.scores[rows],
            self.names[rows],
            self.angles[rows],
            self.outlines[rows],
            self.image_size,
            None if self.tracks is None else self.tracks[rows],
        )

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
                "angle": None if np.isnan(self.angles[i]) else round(float(self.angles[i]), 1),
            }
            if np.isfinite(self.outlines[i]).all():
                record["outline"] = self.outlines[i].astype(float).round(1).tolist()
            if self.tracks is not None:
                record["track"] = int(self.tracks[i])
            records.append(record)
        return records
