"""The pretrained network's middle layers, everywhere."""

from collections.abc import Mapping

import cv2
import numpy as np

from sightword.compute.jit import kernel
from sightword.extras import require
from sightword.features.pretrained import efficientnet
from sightword.features.pyramid import Pyramid


class NetworkMap:
    """Each place already sees its surroundings, so a cell reads only its own."""

    channels = efficientnet.CHANNELS
    stride = 8
    taps = (np.zeros((1, 2), np.float32),)
    grid = 2
    box_side = 64

    def __init__(self, weights: Mapping[str, np.ndarray], *, colour: bool) -> None:
        runtime = require("onnxruntime", "learned")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # levels and voters already run side by side
        self.weights, self._colour = weights, colour
        self._session = runtime.InferenceSession(
            efficientnet.graph(weights), options, providers=["CPUExecutionProvider"]
        )

    def stages(self, rgb: np.ndarray) -> list[np.ndarray]:
        """Each output stage for a uint8 RGB image, shape (rows, columns, channels)."""
        return [stage[0] for stage in self._session.run(None, {"rgb": rgb[None]})]

    def compute(self, pyramid: Pyramid, level: int) -> np.ndarray:
        rgb = (
            pyramid.rgb[level]
            if self._colour
            else cv2.cvtColor(pyramid.grey[level], cv2.COLOR_GRAY2RGB)
        )
        # Output i is centred on pixel 8i, and place i on 8i + 4.
        shifted = cv2.copyMakeBorder(rgb, 0, 4, 0, 4, cv2.BORDER_REPLICATE)[4:, 4:]
        stages = self.stages(np.ascontiguousarray(shifted))
        out, column = np.empty((*stages[0].shape[:2], self.channels), np.float32), 0
        for stage in stages:
            _enlarge_into(stage, 1 if stage is stages[0] else 2, out, column)
            column += stage.shape[2]
        return out


@kernel
def _enlarge_into(stage: np.ndarray, step: int, out: np.ndarray, column: int) -> None:
    """Interpolate a stage whose outputs lie on every ``step``-th place."""
    rows, columns, channels = stage.shape
    for y in range(out.shape[0]):
        top, v = min(y // step, rows - 1), np.float32(y % step / step)
        bottom = min(top + 1, rows - 1)
        for x in range(out.shape[1]):
            left, u = min(x // step, columns - 1), np.float32(x % step / step)
            right = min(left + 1, columns - 1)
            for k in range(np.uint64(channels)):
                upper = stage[top, left, k] + u * (stage[top, right, k] - stage[top, left, k])
                lower = stage[bottom, left, k] + u * (
                    stage[bottom, right, k] - stage[bottom, left, k]
                )
                out[y, x, np.uint64(column) + k] = upper + v * (lower - upper)
