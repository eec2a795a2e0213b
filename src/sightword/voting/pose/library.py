"""The pose voter's one or two memories, and which of them a new view joins.

A patch has only a few nearest neighbours, so a few objects that join a crowded memory lose most of
their matches to it. They get a second one instead. A third would cost another search per frame.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sightword.io.model_file import prefixed, section
from sightword.teaching.views import View
from sightword.voting.pose.entries import Memory

_CROWDED = 60_000  # patches
_SECTIONS = "pose", "later_pose"


@dataclass(frozen=True, eq=False)
class Library:
    memories: tuple[Memory, ...] = ()

    def with_views(
        self,
        views: Sequence[View],
        opposed: np.ndarray,
        learn: Callable[[Memory, Sequence[View]], Memory],
    ) -> Library:
        """An object's views stay together, and so does its impostor; see `opposed_objects`."""
        memories = list(self.memories)
        sizes = [len(memory.entries.views) for memory in memories]
        if len(memories) < len(_SECTIONS) and min(sizes, default=_CROWDED) >= _CROWDED:
            memories.append(Memory.empty())
            sizes.append(0)
        homes = np.full(len(opposed), np.argmin(sizes))
        for number, memory in enumerate(memories):
            homes[memory.shapes.objects] = number
        homes = np.where(opposed < 0, homes, homes[opposed])
        for number, memory in enumerate(memories):
            if own := [view for view in views if homes[view.number] == number]:
                memories[number] = learn(memory, own)
        return _of(memories)

    def renumbered(self, numbers: np.ndarray) -> Library:
        """Give object i the number ``numbers[i]``; -1 drops it."""
        return _of([memory.renumbered(numbers) for memory in self.memories])

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {}
        for name, memory in zip(_SECTIONS, self.memories, strict=False):
            arrays |= prefixed(name, memory.to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_objects: int) -> Library:
        first, later = (section(name, arrays) for name in _SECTIONS)
        parts = [first, later] if later else [first]
        return cls(tuple(Memory.from_arrays(part, n_objects) for part in parts))


def _of(memories: list[Memory]) -> Library:
    """Without the memories that hold no view, unless that leaves none."""
    return Library(tuple([m for m in memories if len(m.shapes.objects)] or memories[:1]))
