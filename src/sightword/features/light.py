"""The light that a picture was taken in."""

import cv2
import numpy as np

LUMA = np.array([0.3, 0.59, 0.11], np.float32)
"""The shares of red, green and blue in grey."""

_SAMPLES = 48  # each way
_GLINTS = 6  # of the samples
_POWER = 6  # of the mean that stands for white: "shades of grey", between the mean and the maximum
_POWERS = ((np.arange(256) / 255) ** _POWER).astype(np.float32)


def light_of(rgb: np.ndarray) -> np.ndarray:
    """Float32: the red, green and blue that white would have, and the strongest colours' chroma."""
    sample = _sample(rgb)
    white = 255 * np.array(cv2.mean(cv2.LUT(sample, _POWERS))[:3]) ** (1 / _POWER)
    red, green, blue = cv2.split(sample)
    chroma = max(cv2.absdiff(red, green).max(), cv2.absdiff(green, blue).max())
    return np.array([*white.clip(1), chroma], np.float32)


def peak_of(rgb: np.ndarray) -> float:
    """The highest level of any channel, but for glints."""
    return max(float(np.sort(_sample(rgb).max(2), None)[-_GLINTS]), 1)


def _sample(rgb: np.ndarray) -> np.ndarray:
    return cv2.resize(rgb, (_SAMPLES, _SAMPLES), interpolation=cv2.INTER_NEAREST)


def greyed(rgb: np.ndarray) -> np.ndarray:
    """Still with three channels."""
    return cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
