"""The pretrained network's middle layers, everywhere."""

from collections.abc import Mapping

import cv2
import numpy as np

from sightword.compute.jit import borrowing
from sightword.compute.short_products import MOST
from sightword.features.pretrained.blocks import STEP
from sightword.features.pretrained.efficientnet import CHANNELS, EfficientNet
from sightword.features.pyramid import Pyramid


class NetworkMap:
    """Each place already sees its surroundings, so a cell reads only its own."""

    channels = sum(CHANNELS)
    stride = 8
    step, ceiling = STEP, MOST
    taps = (np.zeros((1, 2), np.float32),)
    grid = 2
    box_side = 64

    def __init__(self, weights: Mapping[str, np.ndarray], *, colour: bool) -> None:
        self._network, self._colour = EfficientNet(weights), colour

    def compute(self, pyramid: Pyramid, level: int) -> np.ndarray:
        rgb = (
            pyramid.rgb[level]
            if self._colour
            else cv2.cvtColor(pyramid.grey[level], cv2.COLOR_GRAY2RGB)
        )
        # Output i is centred on pixel 8i, and place i on 8i + 4.
        shifted = cv2.copyMakeBorder(rgb, 0, 4, 0, 4, cv2.BORDER_REPLICATE)[4:, 4:]
        fine, *coarse = self._network.stages(np.ascontiguousarray(shifted))
        out, column = np.empty((*fine.shape[:2], self.channels), np.int16), CHANNELS[0]
        out[..., :column] = fine[..., :column]
        for stage in coarse:
            _double_into(stage, out, column)
            column += stage.shape[2]
        return out


@borrowing
def _double_into(stage: np.ndarray, out: np.ndarray, column: int) -> None:
    """Interpolate a stage whose outputs lie on every second place."""
    rows, columns, channels = stage.shape
    for y in range(out.shape[0]):
        top, bottom = y // 2, min((y + 1) // 2, rows - 1)
        for x in range(out.shape[1]):
            left, right = x // 2, min((x + 1) // 2, columns - 1)
            for k in range(np.uint64(channels)):
                upper = np.int32(stage[top, left, k] + stage[top, right, k])
                lower = np.int32(stage[bottom, left, k] + stage[bottom, right, k])
                out[y, x, np.uint64(column) + k] = np.int32(upper + lower + 2) >> 2
