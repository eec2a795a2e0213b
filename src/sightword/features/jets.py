"""Gabor jets (Lades et al., 1993): magnitudes at 5 scales and 8 orientations."""

from functools import cache

import cv2
import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.short_products import ShortLinear, map_rows
from sightword.compute.simd import load, repeat, store, subtract
from sightword.compute.vectors import WIDTH
from sightword.features.frame import Frame

N_SCALES, N_ORIENTATIONS = 5, 8
_SIGMA = 2 * np.pi
_CUT = 2.5  # deviations of the envelope that are kept
_AT_ONCE = 24  # windows that fit in the first cache
_MARGIN = 14  # the largest radius on any pyramid level


def wavelet(scale: int, orientation: int, level: int = 0) -> np.ndarray:
    """One complex wavelet without DC, sampled on a pyramid level, shape (2r + 1, 2r + 1)."""
    k = np.pi / 2 / np.sqrt(2) ** scale * 2**level
    deviation, angle = _SIGMA / k, orientation * np.pi / N_ORIENTATIONS
    radius = int(_CUT * deviation + 1e-6)
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    inside = x * x + y * y <= (_CUT * deviation) ** 2 + 1e-6
    envelope = np.exp(-(x * x + y * y) / (2 * deviation**2)) * inside
    envelope /= envelope.sum()
    kx, ky = k * np.cos(angle), k * np.sin(angle)
    wave = np.exp(1j * (kx * x + ky * y))
    wave -= (wave * envelope).sum()
    for step in range(1, level + 1):  # undo what each halving's binomial blur took from this wave
        wave /= (np.cos(kx / 2 ** (step + 1)) * np.cos(ky / 2 ** (step + 1))) ** 4
    # Photos are strongest at low frequencies. Without this the coarse scales, which see mostly
    # background, decide the nearest word.
    return envelope * wave / np.sqrt(2) ** scale


@cache
def _bank(level: int) -> tuple[np.ndarray, ShortLinear]:
    """The (row, first column, length) of each run of taps that a level's two scales read, and their
    real and imaginary weights."""
    scales = range(2 * level, min(2 * level + 2, N_SCALES))
    wavelets = [wavelet(v, mu, level) for v in scales for mu in range(N_ORIENTATIONS)]
    stack = np.stack([np.pad(w, _MARGIN - len(w) // 2) for w in wavelets], -1)
    read = np.abs(stack).any(-1)
    runs = np.array([(y, row.argmax(), row.sum()) for y, row in enumerate(read) if row.any()])
    return runs, ShortLinear.of(np.ascontiguousarray(stack[read]).view(np.float64), 0, 255)


class GaborJets:
    """Unit-length jets. Coarse scales are read from a pyramid, where their wavelets are small."""

    dimensions = N_SCALES * N_ORIENTATIONS
    spherical = True

    def describe(self, frame: Frame, points: np.ndarray) -> np.ndarray:
        parts, grey = [], frame.grey
        for level in range((N_SCALES + 1) // 2):
            grey = cv2.pyrDown(grey) if level else grey
            edge = _MARGIN + 1  # a point may round to one past the last pixel
            padded = cv2.copyMakeBorder(
                grey, edge, edge, edge, edge + WIDTH, cv2.BORDER_REFLECT_101
            )
            corners = ((points.astype(np.int64) + (1 << level) // 2) >> level) + 1
            parts.append(_filtered(padded, corners, *_bank(level)))
        jets = np.abs(np.concatenate(parts, 1).view(np.complex64))
        return jets / np.sqrt(np.einsum("ij,ij->i", jets, jets) + np.float32(1e-6))[:, None]


@kernel
def _filtered(
    grey: np.ndarray, corners: np.ndarray, runs: np.ndarray, bank: ShortLinear
) -> np.ndarray:
    """The bank's responses to the windows whose top left corners are these (x, y)."""
    width, stride = 2 * bank.panels.shape[1] + WIDTH, grey.shape[1]
    out, taps = (
        np.empty((len(corners), len(bank.bias)), np.float32),
        np.zeros(_AT_ONCE * width, np.int16),
    )
    for first in range(0, len(corners), _AT_ONCE):
        count = min(_AT_ONCE, len(corners) - first)
        for i in range(count):
            x, y, at = corners[first + i, 0], corners[first + i, 1], i * width
            # Filters have no mean, and their rounding matters less around zero.
            centre = repeat(np.float32(grey[y + _MARGIN, x + _MARGIN]))
            for run in range(len(runs)):
                start = (y + runs[run, 0]) * stride + x + runs[run, 1]
                for k in range(0, runs[run, 2], WIDTH):  # the next run overwrites what is spare
                    store(taps, at + k, subtract(load(grey, start + k), centre))
                at += runs[run, 2]
        map_rows(bank, taps, (width, 2), count, out[first:].reshape(-1))
    return out
