"""Hand detections to the supervision library."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sightword.errors import SettingError, SetupError

if TYPE_CHECKING:
    from sightword.detections import Detections


def to_supervision(found: Detections, names: Sequence[str] | None) -> Any:
    try:
        import supervision
    except ImportError as error:
        raise SetupError("this needs the supervision library: pip install supervision") from error
    present = found.names.tolist()
    numbers = {name: i for i, name in enumerate(sorted(set(present)) if names is None else names)}
    if unknown := sorted(set(present) - set(numbers)):
        raise SettingError(f"names lacks {', '.join(unknown)}; pass the detector's names")
    return supervision.Detections(
        xyxy=found.xyxy.reshape(-1, 4).copy(),
        confidence=found.scores.copy(),
        class_id=np.array([numbers[name] for name in present], int),
        tracker_id=None if found.tracks is None else found.tracks.copy(),
        data={"class_name": found.names.copy(), "angle": found.angles.copy()},
    )
