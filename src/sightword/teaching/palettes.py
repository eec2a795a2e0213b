"""How much of each colour a box holds, and of each strength of contrast.

Neither changes much with the viewpoint, so they still speak where no taught view can be aligned.
"""

from typing import NamedTuple

import cv2
import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.logarithm import quick_log2
from sightword.compute.products import Linear, multiply
from sightword.compute.scratch import scratch
from sightword.teaching.exemplars import SIDE as TEMPLATE_SIDE

SIDE = 12  # samples across a box
_PLACES = (np.indices((SIDE, SIDE), np.float32).reshape(2, -1) + np.float32(0.5)) / SIDE
VS, US = _PLACES - np.float32(0.5)
"""Where the samples lie, as shares of the box's height and width from its centre."""

# A box's middle is the most likely to be the object, and its corners the least.
CENTRED = np.exp(-(US**2 + VS**2) / np.float32(2 * 0.22**2)) * (US**2 + VS**2 < 0.25)
SHADES, HUES, CONTRASTS = 4, 5, 6  # bins; the hues are along each of two opponent axes
N_COLOURS = SHADES * HUES * HUES
_LN2 = np.float32(np.log(2))
_DARK = np.float32(20)  # grey levels that noise would colour
_USUAL_SHADE = 4.8  # as a log; half of a box's difference from it is put down to exposure
_MOST_COMPARED = 16  # views; among many more, each has a near twin


class Palettes(NamedTuple):
    """The views' ``objects``, a map from colours to their overlap with each view's, and each
    view's contrasts. ``weights`` is how much each sample counts, in every lesson. ``usual`` is,
    for each object, the overlap that one of its views has with the nearest other."""

    objects: np.ndarray
    overlaps: Linear
    contrasts: np.ndarray
    weights: np.ndarray
    usual: np.ndarray

    @classmethod
    def of(cls, objects: np.ndarray, templates: np.ndarray, views: np.ndarray) -> "Palettes":
        """``views`` marks the lessons that are no rejections."""
        stacked, size = templates.reshape(-1, TEMPLATE_SIDE, 4), (SIDE, SIDE * len(templates))
        small = cv2.resize(stacked, size, interpolation=cv2.INTER_AREA).reshape(-1, SIDE**2, 4)
        samples = np.ascontiguousarray(small[views, :, :3].transpose(0, 2, 1), np.float32)
        weights = CENTRED * (small[..., 3] + np.float32(1))
        colours, contrasts = palettes_of(samples, weights[views])
        objects = objects[views]
        usual = [_usual_overlap(colours[objects == number]) for number in range(objects.max() + 1)]
        return cls(objects, Linear(colours.T), contrasts, weights, np.array(usual, np.float32))


def _usual_overlap(colours: np.ndarray) -> float:
    few = colours[:: -(-len(colours) // _MOST_COMPARED)]
    return float(np.median((multiply(few, few.T) * (1 - np.eye(len(few)))).max(1)))


@kernel
def palettes_of(samples: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The roots of two soft histograms of each row, so that a dot product is their overlap.

    ``samples`` has the shape (n, 3, SIDE**2), and ``weights`` (n, SIDE**2).
    """
    colours = np.zeros((len(samples), N_COLOURS), np.float32)
    contrasts = np.zeros((len(samples), CONTRASTS), np.float32)
    places, one = np.empty((4, SIDE**2), np.float32), np.float32(1)
    for row in range(len(samples)):
        own = weights[row]
        total = _bin_places(samples[row], own, places)
        for i in range(SIDE**2):
            if own[i] == 0:
                continue
            shade, a, b, contrast = places[0, i], places[1, i], places[2, i], places[3, i]
            at = (int(shade) * HUES + int(a)) * HUES + int(b)
            shade, a, b = shade - np.floor(shade), a - np.floor(a), b - np.floor(b)
            for k in range(4):
                share = own[i] * (shade if k & 2 else one - shade) * (a if k & 1 else one - a)
                corner = at + (k >> 1) * HUES * HUES + (k & 1) * HUES
                colours[row, corner] += share * (one - b)
                colours[row, corner + 1] += share * b
            contrasts[row, int(contrast)] += own[i] * (one - contrast + np.floor(contrast))
            contrasts[row, int(contrast) + 1] += own[i] * (contrast - np.floor(contrast))
        for counts in (colours[row], contrasts[row]):
            for k in range(len(counts)):
                counts[k] = np.sqrt(max(counts[k] / total, np.float32(0)))
    return colours, contrasts


@borrowing
def _bin_places(rgb: np.ndarray, weights: np.ndarray, out: np.ndarray) -> np.float32:
    """Write each sample's shade, two hues and contrast, in bins. Returns the total weight."""
    total = mean = np.float32(0)
    shades = scratch(SIDE**2, np.float32)
    for i in range(SIDE**2):
        red, green, blue = rgb[0, i], rgb[1, i], rgb[2, i]
        light = max(red, green, blue) + _DARK
        a = (red - np.float32(0.5) * (green + blue)) / light
        b = np.float32(0.866) * (green - blue) / light
        gain = np.float32(0.55) / np.sqrt(np.sqrt(a * a + b * b) + np.float32(0.1))  # most are dull
        out[1, i] = _in_bins(np.float32(0.5) + gain * a, HUES)
        out[2, i] = _in_bins(np.float32(0.5) + gain * b, HUES)
        shades[i] = _LN2 * quick_log2(light)
        total, mean = total + weights[i], mean + weights[i] * shades[i]
    darkest = np.float32(3.3 + 0.5 * (mean / total - _USUAL_SHADE))
    for i in range(SIDE**2):
        out[0, i], out[3, i] = _in_bins((shades[i] - darkest) * np.float32(1 / 2.3), SHADES), 0
    for i in range(
        SIDE**2 - SIDE - 1
    ):  # the end of a row runs on into the next, with little weight
        falling, rising = shades[i + SIDE + 1] - shades[i], shades[i + 1] - shades[i + SIDE]
        slope = np.sqrt(np.float32(0.5) * (falling * falling + rising * rising)) + np.float32(0.01)
        out[3, i] = _in_bins(
            (_LN2 * quick_log2(slope) + np.float32(4.3)) * np.float32(1 / 3.8), CONTRASTS
        )
    return total


@borrowing
def _in_bins(share: np.float32, count: int) -> np.float32:
    return min(max(share, np.float32(0)), np.float32(0.999)) * np.float32(count - 1)
