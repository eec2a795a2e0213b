"""The pictures that scenes are painted with, in one array, so that one kernel can read them all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.features.packed import Packed, layout_of
from sightword.teaching.views import View

SQUARE, SQUARE_SIDE = 0, 16
"""The first picture, which is opaque, and is stretched to cover any rectangle."""

_RIM = 32  # points


class Atlas(NamedTuple):
    """Per picture: the `Packed.levels` in ``values``, which are ``firsts[i]`` to ``firsts[i + 1]``,
    and points around its object."""

    values: np.ndarray
    levels: np.ndarray
    firsts: np.ndarray
    rims: np.ndarray

    @classmethod
    def of(cls, pictures: Sequence[View | np.ndarray]) -> Atlas:
        """These follow the `SQUARE`. An array is an RGB picture that counts whole."""
        pictures = [np.full((SQUARE_SIDE, SQUARE_SIDE, 3), 255, np.uint8), *pictures]
        levels, start = [], 0
        for one in pictures:
            own, length = layout_of((one.rgb if isinstance(one, View) else one).shape)
            levels.append(own + np.array([start, 0, 0]))
            start += length
        values = np.empty(start, np.uint32)

        def filled(number: int) -> np.ndarray:
            one = pictures[number]
            Packed(values, levels[number]).fill(one.rgba if isinstance(one, View) else one)
            if isinstance(one, View):
                return one.rim(_RIM)
            return boxes.corners(np.array([0, 0, *one.shape[1::-1]])).repeat(_RIM // 4, 0)

        rims = np.array(list(stream(filled, range(len(pictures)))), np.float32)
        return cls(values, np.concatenate(levels), np.cumsum([0, *map(len, levels)]), rims)


def onto(xyxy: np.ndarray, sources: np.ndarray | None = None) -> np.ndarray:
    """The homographies that take the ``sources``, or the `SQUARE`, onto these boxes."""
    sources = np.array([0, 0, SQUARE_SIDE, SQUARE_SIDE]) if sources is None else sources
    zooms, matrices = boxes.sizes(xyxy) / boxes.sizes(sources), np.zeros((len(xyxy), 3, 3))
    matrices[:, [0, 1], [0, 1]], matrices[:, 2, 2] = zooms, 1
    matrices[:, :2, 2] = xyxy[:, :2] - sources[..., :2] * zooms
    return matrices
