"""What is known about each object besides its weights, and the advice that follows from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sightword.io.model_file import checked
from sightword.settings import FewShotSettings
from sightword.teaching.scenes import SMALLEST
from sightword.teaching.views import View
from sightword.voting.fewshot.rehearsal import Rehearsal

_ANY_SIDE = 1e5


@dataclass(frozen=True, eq=False)
class Records:
    """One row per object: how many views it was taught from, their smallest and largest side in
    the working frame (1 and 100,000 where unknown), their mean `View.print_share`, and the
    fields of its `Rehearsal`."""

    views: np.ndarray
    sides: np.ndarray
    printed: np.ndarray
    offsets: np.ndarray
    found: np.ndarray
    rivals: np.ndarray

    @classmethod
    def blank(cls, count: int) -> Records:
        sides = np.tile([_ANY_SIDE, 1.0], (count, 1))
        printed, offsets, found = np.zeros((3, count))
        return cls(np.zeros(count, np.int64), sides, printed, offsets, found, np.full(count, -1))

    def with_views(self, views: Sequence[View], n_objects: int) -> Records:
        """Count more views. Their objects' offsets are cleared for the next rehearsal."""
        blank = Records.blank(n_objects - len(self.views))
        grown = Records(
            *map(np.concatenate, zip(vars(self).values(), vars(blank).values(), strict=True))
        )
        for view in views:
            low, high = (view.side, view.side) if view.side else (1, _ANY_SIDE)
            sides = grown.sides[view.number]
            sides[:] = np.clip([min(sides[0], low), max(sides[1], high)], 1, _ANY_SIDE)
            grown.printed[view.number] = (
                grown.printed[view.number] * grown.views[view.number] + view.print_share
            ) / (grown.views[view.number] + 1)
            grown.views[view.number] += 1
            grown.offsets[view.number] = 0
        return grown

    def with_rehearsal(self, taught: np.ndarray, rehearsal: Rehearsal) -> Records:
        columns = {name: getattr(self, name).copy() for name in vars(rehearsal)}
        for name, column in columns.items():
            column[taught] = getattr(rehearsal, name)
        return replace(self, **columns)

    def voter_offsets(self, *, wary: bool) -> np.ndarray:
        """What to take from each object's log-odds by pose and by region, shape (n_objects, 2).

        Pose evidence means the same for every object, so its threshold never drops far. More is
        asked of a printed object that has no pose where one real print is easily taken for another:
        in a ``wary`` model, whose pretrained network sees through drawn clutter, and for an object
        taught from a crop or a cut-out, which shows no real surroundings.
        """
        doubted = (wary | (self.sides[:, 1] == _ANY_SIDE)) & (self.printed >= 0.5)
        by_region = np.where(doubted, self.offsets.clip(0) + 1, self.offsets)
        return np.column_stack([self.offsets.clip(-0.2), by_region])

    def renumbered(self, numbers: np.ndarray) -> Records:
        """Give object i the number ``numbers[i]``, keeping their order; -1 drops it."""
        kept = Records(*(column[numbers >= 0] for column in vars(self).values()))
        return replace(kept, rivals=np.append(numbers, -1)[kept.rivals])

    def summary(self, names: Sequence[str], settings: FewShotSettings) -> list[dict[str, Any]]:
        return [self._row(number, names, settings) for number in range(len(names))]

    def _row(self, number: int, names: Sequence[str], settings: FewShotSettings) -> dict[str, Any]:
        views, found = int(self.views[number]), float(self.found[number])
        printed, largest = self.printed[number] >= 0.3, self.sides[number, 1]
        quality = "good" if found >= 0.75 else "fair" if found >= 0.5 else "poor"
        advice = []
        if largest < 1.2 * SMALLEST:
            enough = 64 * int(
                np.ceil(min(8192, settings.resolution * 1.8 * SMALLEST / largest) / 64)
            )
            advice.append(
                f"too small ({largest:.0f} px): move closer, or use --resolution {enough}"
            )
            quality = "poor"
        if self.rivals[number] >= 0:
            rival = names[self.rivals[number]]
            advice.append(f"confused with {rival}: add views that show how they differ")
        if views < (2 if printed else 5):
            advice.append("add views from other sides and in other light")
        elif quality != "good" and not advice:
            advice.append("add sharp, unhidden views, and photos of its surroundings without it")
        if quality != "good" and not settings.pretrained and largest >= 1.2 * SMALLEST:
            advice.append("try --preset accurate")
        return {
            "name": names[number],
            "views": views,
            "quality": quality,
            "found": round(found, 2),
            "kind": "printed" if printed else "plain",
            "advice": "; ".join(advice),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], count: int) -> Records:
        return cls(
            checked(arrays, "views", np.int64, (count,), 0),
            checked(arrays, "sides", float, (count, 2), 1, _ANY_SIDE),
            checked(arrays, "printed", float, (count,), 0, 1),
            checked(arrays, "offsets", float, (count,), -10, 10),
            checked(arrays, "found", float, (count,), 0, 1),
            checked(arrays, "rivals", np.int64, (count,), -1, count - 1),
        )
