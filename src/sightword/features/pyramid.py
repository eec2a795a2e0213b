"""An image at every halving."""

import cv2
import numpy as np


class Pyramid:
    """Level i is 2^i times smaller. Odd sides are padded, so that coordinates just halve.

    Attributes
    ----------
    rgb, grey : uint8 images, by level.
    useful_levels : those that are searched; by default, enough to bring an object that fills the
        image under 128 px. Three more follow, for context.
    """

    def __init__(self, rgb: np.ndarray, useful_levels: int | None = None) -> None:
        self.rgb = [rgb]
        self.useful_levels = useful_levels or max(2, max(rgb.shape[:2]).bit_length() - 6)
        for _ in range(self.useful_levels + 2):
            last = self.rgb[-1]
            height, width = last.shape[:2]
            if height % 2 or width % 2:
                last = cv2.copyMakeBorder(last, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            size = (width + 1) // 2, (height + 1) // 2
            self.rgb.append(cv2.resize(last, size, interpolation=cv2.INTER_AREA))
        self.grey = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in self.rgb]


def ring(radius: float, count: int) -> np.ndarray:
    """(dx, dy) offsets evenly around a circle."""
    angles = np.arange(count) * 2 * np.pi / count
    return (radius * np.stack([np.cos(angles), np.sin(angles)], 1)).astype(np.float32)


def square(step: float) -> np.ndarray:
    """The (dx, dy) offsets of a 3x3 block."""
    return (step * (np.indices((3, 3))[::-1].reshape(2, -1).T - 1)).astype(np.float32)
