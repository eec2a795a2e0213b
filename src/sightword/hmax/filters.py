"""The Gabor filters of S1."""

import numpy as np

SIZES = tuple(range(7, 39, 2))
"""The widths in pixels of the classic model's filters. Each pair of them makes a band."""


def gabor(
    size: int, wavelength: float, sigma: float, aspect: float, angle: float, phase: float = 0
) -> np.ndarray:
    """Equations 1 and 2 inside a circle, with zero mean and unit norm. Shape (size, size).

    At angle 0 the stripes are upright; they turn clockwise as it grows.
    """
    y, x = np.indices((size, size)) - size // 2
    across, along = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    values = np.exp(-(across**2 + (aspect * along) ** 2) / (2 * sigma**2))
    values *= np.cos(2 * np.pi * across / wavelength - phase)
    inside = np.hypot(x, y) <= size / 2
    values = np.where(inside, values - values[inside].mean(), 0)
    return values / np.linalg.norm(values)


def classic_filters() -> list[np.ndarray]:
    """Per size n, the even filters at 0, 45, 90 and 135 degrees. Shape (4, n, n)."""
    bank = []
    for i, size in enumerate(SIZES):
        wavelength = 2 * size / (4 - 0.05 * i)
        angles = np.arange(4) * np.pi / 4
        bank.append(np.array([gabor(size, wavelength, 0.8 * wavelength, 0.3, a) for a in angles]))
    return bank
