"""Show HDR video as sRGB, so that it looks like the same camera's photos.

The curves are those of ITU-R BT.2100, and white is BT.2408's reference white.
"""

from functools import cache

import numpy as np

from sightword.compute.jit import borrowing

PQ, HLG = 16, 18
"""FFmpeg's numbers for the two transfer curves."""

_WHITE, _HLG_PEAK = 203, 1000  # cd/m²
_KNEE = 0.7  # of white; brighter light is squeezed into the range that is left
_LEVELS = 4096  # in each table
_LUMINANCE = (0.2627, 0.6780, 0.0593)
_BT2020_TO_SRGB = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def tone_map(signal: np.ndarray, curve: int) -> np.ndarray:
    """uint8 sRGB from uint16 BT.2020 RGB, shape (height, width, 3), in the `PQ` or `HLG` curve."""
    rgb = np.empty(signal.shape, np.uint8)
    pixels = np.ascontiguousarray(signal).reshape(-1, 3)
    _tone_map(pixels, *_tables(curve), _BT2020_TO_SRGB, rgb.reshape(-1, 3))
    return rgb


@cache
def _tables(curve: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Light by signal; the gain that makes white 1, by luminance; and sRGB by light."""
    x = np.linspace(0, 1, _LEVELS)
    if curve == PQ:
        power = x ** (1 / 78.84375)
        light = (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** 6.277395
        gain = np.full(_LEVELS, 10_000 / _WHITE)
    else:
        high = (np.exp((x - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(x <= 0.5, x**2 / 3, high)
        gain = _HLG_PEAK / _WHITE * (x + 0.5 / _LEVELS) ** 0.2
    srgb = np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)
    return light.astype(np.float32), gain.astype(np.float32), np.rint(255 * srgb).astype(np.uint8)


@borrowing
def _tone_map(
    signal: np.ndarray,
    light: np.ndarray,
    gain: np.ndarray,
    srgb: np.ndarray,
    gamut: np.ndarray,
    out: np.ndarray,
) -> None:
    top = _LEVELS - 1
    for i in range(len(signal)):
        r, g, b = light[signal[i, 0] >> 4], light[signal[i, 1] >> 4], light[signal[i, 2] >> 4]
        luminance = _LUMINANCE[0] * r + _LUMINANCE[1] * g + _LUMINANCE[2] * b
        scale = gain[min(int(luminance * top), top)]
        shown = (
            gamut[0, 0] * r + gamut[0, 1] * g + gamut[0, 2] * b,
            gamut[1, 0] * r + gamut[1, 1] * g + gamut[1, 2] * b,
            gamut[2, 0] * r + gamut[2, 1] * g + gamut[2, 2] * b,
        )
        peak = scale * max(shown[0], shown[1], shown[2])
        if peak > _KNEE:  # all three channels alike, which keeps the hue
            over = peak - _KNEE
            scale *= (_KNEE + (1 - _KNEE) * over / (1 - _KNEE + over)) / peak
        for c in range(3):
            out[i, c] = srgb[min(max(int(shown[c] * scale * top + 0.5), 0), top)]
