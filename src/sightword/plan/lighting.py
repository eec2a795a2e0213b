"""Bringing an image into the light that its objects were taught in."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from sightword.features.light import peak_of

_DIM = 0.75  # of the darkest lesson's level; features allow for less
_SLIGHT, _MOST_GAIN = 1.1, 8.0
_HEADROOM = 280  # what the peak may be raised to
_GRAINY = 2.0  # the gain from which a camera's noise would pass for texture
_TINTED, _MOST_TINT = 0.16, 0.45  # as the log of a channel's gain
_NIGHT_GRAIN = 10  # grey levels
_NO_CHROMA = 6  # what compression can leave in a grey picture


class TaughtLight(NamedTuple):
    """The lowest and the usual level of white, its usual tint, and whether colour was seen."""

    dimmest: float
    level: float
    tint: np.ndarray
    coloured: bool

    @classmethod
    def of(cls, lights: np.ndarray, portraits: np.ndarray) -> TaughtLight:
        """From each lesson's `light_of`. A portrait's tint is its object's own, not the light's."""
        levels, tints = _level_and_tint(lights)
        tint = np.median(tints * ~portraits[:, None], 0)
        return cls(levels.min(), np.median(levels), tint, bool((lights[:, 3] > _NO_CHROMA).any()))

    def colour_lost(self, light: np.ndarray) -> bool:
        """Whether an image is grey although its objects were not, as in a camera's night mode."""
        return bool(self.coloured and light[3] <= _NO_CHROMA)

    def lightings(self, rgb: np.ndarray, light: np.ndarray) -> list[np.ndarray]:
        """The image with its exposure corrected, and if it is tinted, with that corrected too.

        A warm lamp and a wooden table tint an image alike, so only a search can tell which it is.
        """
        level, tint = _level_and_tint(light)
        gain = min(self.level / level, _MOST_GAIN) if level < _DIM * self.dimmest else 1.0
        if gain > 1:  # a dark table is dim too, and bright things on it must keep their colours
            gain = min(gain, _HEADROOM / peak_of(rgb))
        if gain > _SLIGHT:
            rgb = cv2.convertScaleAbs(rgb, alpha=gain)
            rgb = cv2.GaussianBlur(rgb, (3, 3), 0.7) if gain > _GRAINY else rgb
        if self.colour_lost(light):  # night modes are grainy, and only faint edges are left
            grey = cv2.bilateralFilter(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 5, _NIGHT_GRAIN, 2)
            return [cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)]
        change = self.tint - tint
        if np.abs(change).max() < _TINTED or light[3] <= _NO_CHROMA:
            return [rgb]
        gains = np.exp(change.clip(-_MOST_TINT, _MOST_TINT))
        return [rgb, cv2.transform(rgb, np.diag(gains / np.sqrt(gains.min())))]


def _level_and_tint(lights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    logs = np.log(lights[..., :3].clip(1))
    return np.exp(logs.mean(-1)), logs - logs.mean(-1, keepdims=True)
