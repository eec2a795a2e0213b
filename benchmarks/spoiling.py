"""What real cameras do to a picture, in random amounts: for fitting the scorer."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

import sightword
from sightword import boxes


def _grain(rgb: np.ndarray, deviation: float, rng: np.random.Generator, planes: int) -> np.ndarray:
    return rgb + deviation * rng.standard_normal((*rgb.shape[:2], planes), np.float32)


def grey(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    flat = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    contrast = np.float32(rng.uniform(0.6, 1))
    return _grain(flat * contrast + 100 * (1 - contrast), rng.uniform(0, 5), rng, 1)


def dim(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _grain(rgb * np.float32(rng.uniform(0.2, 0.6)), rng.uniform(1, 4), rng, 3)


def tinted(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    warmth = rng.uniform(-0.25, 0.4)
    return rgb * np.exp(np.float32([warmth, 0, -warmth]) - abs(warmth) + 0.05)


def shaded(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    waves = rng.standard_normal((4, 4), np.float32)
    shade = cv2.resize(waves, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC) * rng.uniform(5, 60)
    return rgb * (1 - np.float32(rng.uniform(0.3, 0.6)) * shade.clip(0, 1))[..., None]


def shaken(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    streak, (dx, dy) = np.zeros((9, 9), np.float32), rng.integers(-4, 5, 2).tolist()
    cv2.line(streak, (4 - dx, 4 - dy), (4 + dx, 4 + dy), 1)
    return cv2.filter2D(rgb, -1, streak / streak.sum())


def compressed(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    soft = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.6, 1.4))
    file = cv2.imencode(".jpg", soft, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 50))])[1]
    return cv2.imdecode(file, cv2.IMREAD_COLOR)


SPOILERS = grey, dim, tinted, shaded, shaken, compressed


def spoilt(
    sample: sightword.Sample, rng: np.random.Generator, ways: Sequence[Callable] = SPOILERS
) -> sightword.Sample:
    """The same scene through a worse camera."""
    rgb = ways[rng.integers(len(ways))](sample.read(), rng)
    return sightword.Sample(rgb.clip(0, 255).astype(np.uint8), sample.names, sample.xyxy)


def moved(sample: sightword.Sample, rng: np.random.Generator) -> sightword.Sample:
    """The same scene from nearer or further, by a camera with other colours, perhaps turned."""
    rgb, zoom = sample.read(), np.exp(rng.uniform(-0.7, 0.35))
    size = np.array(rgb.shape[1::-1])
    shift = (1 - zoom) * size * rng.uniform(0.3, 0.7, 2)
    way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    small = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=way)
    rim = np.median(np.vstack([small[0], small[-1], small[:, 0], small[:, -1]]), 0).tolist()
    rgb = cv2.warpAffine(
        small, np.column_stack([np.eye(2), shift.round()]), size.tolist(), borderValue=rim
    )
    chroma = np.exp(rng.normal(0, 0.35))
    mix = np.exp(rng.normal(0, 0.09, (3, 1))) * (chroma * np.eye(3) + (1 - chroma) / 3)
    curve = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.25))
    rgb = cv2.LUT(cv2.transform(rgb, mix), curve.astype(np.uint8))

    whole = sample.xyxy * zoom + np.tile(shift.round(), 2)
    xyxy = boxes.clipped(whole, tuple(size))
    if rng.random() < 0.5:
        rgb = cv2.rotate(rgb, cv2.ROTATE_90_COUNTERCLOCKWISE)
        xyxy = np.column_stack([xyxy[:, 1], size[0] - xyxy[:, 2], xyxy[:, 3], size[0] - xyxy[:, 0]])
    seen = boxes.areas(xyxy) / boxes.areas(whole)
    names = np.array(sample.names, str)[seen > 0.6]
    return sightword.Sample(rgb, names, xyxy[seen > 0.6], ignore=xyxy[(seen > 0) & (seen <= 0.6)])
