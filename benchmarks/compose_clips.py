"""Compose clips in which a COIL object turns once round while it moves over a photo."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from compose_clutter import cut_out

SIZE = 640, 480
_SKINS = (224, 172, 140), (190, 130, 95), (120, 78, 55)
_SHADOW = 0.25  # the share of the light that it takes
_NOISE = 3  # grey levels
_SHAKEN, _SHAKE = 0.15, 9  # the share of frames that are blurred, and by how many pixels


@dataclass(frozen=True)
class Shot:
    """A frame, with the true masks of the object's visible part and of the hand."""

    image: np.ndarray
    mask: np.ndarray
    hand: np.ndarray

    @property
    def box(self) -> np.ndarray:
        x, y, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        return np.array([x, y, x + width, y + height], float)


def clip(folder: Path, photo: np.ndarray, held: bool, rng: np.random.Generator) -> Iterator[Shot]:
    """72 frames. A ``held`` object has a drawn hand and a shadow, and its camera sways."""
    photo = cv2.resize(photo, SIZE, interpolation=cv2.INTER_AREA)
    scale, skin = rng.uniform(0.9, 1.5), _SKINS[rng.integers(len(_SKINS))]
    phases, rates = rng.uniform(0, 2 * np.pi, 7), rng.uniform(0.5, 1.5, 7)
    for number in range(72):
        x, y, tilt, size, *sway = np.sin(phases + rates * 2 * np.pi * number / 72)
        view = cv2.getRotationMatrix2D((320, 240), 2 * held * sway[2], 1.2)
        view[:, 2] += 25 * held * np.array(sway[:2])
        image = cv2.warpAffine(photo, view, SIZE, borderMode=cv2.BORDER_REFLECT).astype(np.float32)

        pose = cv2.getRotationMatrix2D((64, 64), 10 * tilt, scale * (1 + 0.1 * size))
        pose[:, 2] += 256 + 150 * x, 176 + 80 * y
        layer = cv2.warpAffine(
            cut_out(folder / f"{5 * number:03}.jpg").astype(np.uint8), pose, SIZE
        )
        alpha = layer[..., 3] / np.float32(255)
        hand = _hand(alpha > 0.5, scale) if held else np.zeros_like(alpha)
        if held:
            shadow = np.roll(cv2.blur(np.maximum(alpha, hand), (21, 21)), (12, 12), (0, 1))
            image *= 1 - _SHADOW * shadow[..., None]
        image += alpha[..., None] * (layer[..., :3] - image)
        shading = 0.75 + 0.25 * cv2.blur(hand, (15, 15))
        image += hand[..., None] * (shading[..., None] * np.float32(skin) - image)
        if held and number and rng.random() < _SHAKEN:
            image = cv2.blur(image, (_SHAKE, 1))
        image += _NOISE * rng.standard_normal((*alpha.shape, 1), np.float32)
        yield Shot(image.clip(0, 255).astype(np.uint8), (alpha > 0.5) & (hand < 0.5), hand >= 0.5)


def _hand(mask: np.ndarray, scale: float) -> np.ndarray:
    """The opacity of an arm from below, with two fingers over the object's lower edge."""
    x = int(np.nonzero(mask)[1].mean())
    y, unit = int(np.flatnonzero(mask[:, x - 9 : x + 9].any(1))[-1]), round(8 * scale)
    hand = np.zeros(mask.shape, np.uint8)
    cv2.line(hand, (x, y + 4 * unit), (x + 90, y + 400), 255, 6 * unit, cv2.LINE_AA)
    for side in (-unit, unit):
        cv2.line(
            hand, (x + 2 * side, y + 3 * unit), (x + side, y - unit), 255, 2 * unit, cv2.LINE_AA
        )
    return hand / np.float32(255)
