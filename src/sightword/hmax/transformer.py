"""`HMAX`: images to C2 features."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self, TypeVar

import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator, TransformerMixin

from sightword.compute.parallel import stream
from sightword.errors import DataError, ImageError, ModelError, SettingError
from sightword.hmax.errors import UntrainedError
from sightword.hmax.learned_units import LearnedUnits
from sightword.hmax.presets import preset_named
from sightword.hmax.radial_units import LARGEST_PATCH, TUNINGS, RadialUnits, is_group
from sightword.io.images import ImageLike, read_image
from sightword.io.model_file import prefixed, read_model, section, write_model
from sightword.progress import Progress, silent, tracked

T = TypeVar("T")
KIND = "hmax"
_MOST_PATCHES = 20_000
_MOST_PIXELS = 50_000_000
_LEARNING_IMAGES = 600  # patches come from this many at most, which bounds the memory


@dataclass(frozen=True, eq=False)
class C1:
    """An image's C1 layer, which any estimator of its preset takes in place of the image.

    ``bands`` are float32, shape (rows, columns, channels); ``size`` is the image's (width, height).
    """

    preset: str
    bands: list[np.ndarray]
    size: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Matches:
    """Where each patch matched best: ``xyxy`` in input pixels, C1 ``bands``, and ``scores``."""

    xyxy: np.ndarray
    bands: np.ndarray
    scores: np.ndarray


Input = ImageLike | C1


class HMAX(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from images, of any sizes, to C2 features.

    Parameters
    ----------
    preset : "default", "paper" or "serre".
    n_patches : how many S2 patches to learn; None for the preset's 1,024, 30 or 1,000.
    tuning : "distance", "squared" or "gaussian": what S2 and C2 report, in `paper` and `serre`.
    patches : patches to use instead of learning them. The path of a saved model;
        or, in `paper` and `serre`, arrays of shape (count, n, n, 4), one per size.
    random_state : the seed of every random choice.
    """

    def __init__(
        self,
        preset: str = "default",
        n_patches: int | None = None,
        *,
        tuning: str | None = None,
        patches: Any = None,
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.n_patches = n_patches
        self.tuning = tuning
        self.patches = patches
        self.random_state = random_state

    def fit(self, images: Iterable[Input], y: object = None, progress: Progress = silent) -> Self:
        """Learn the patches. Labels are ignored."""
        preset, rng = preset_named(self.preset), generator(self.random_state)
        tuning, count = self._tuning(), self._count()
        if isinstance(self.patches, str | os.PathLike):
            self._adopt(HMAX.load(self.patches))
            return self
        groups, listed = self._supplied_groups(), as_batch(images)
        if not listed:
            raise DataError("there are no images to learn patches from")
        chosen = learning_sample(listed, rng)
        filtered = tracked(stream(self.c1, chosen), "Learning patches", len(chosen), progress)
        layers = [layer.bands for layer in filtered]
        self.units_: RadialUnits | LearnedUnits
        if tuning is None:
            self.units_ = LearnedUnits.learn(layers, count, rng)
        elif groups:
            self.units_ = RadialUnits.around(groups, layers, tuning, rng)
        else:
            self.units_ = RadialUnits.learn(layers, preset.patch_sizes, count, tuning, rng)
        self.preset_ = self.preset
        return self

    def transform(self, images: Iterable[Input], progress: Progress = silent) -> np.ndarray:
        """C2 of each image: float32, shape (n_images, n_features_)."""
        listed = as_batch(images)
        out = np.empty((len(listed), self.n_features_), np.float32)
        # A lone image is shared between the threads; of many, each thread takes its own.
        rows = stream(self.c2, listed) if len(listed) > 1 else map(self.c2, listed)
        for i, row in enumerate(tracked(rows, "Computing features", len(listed), progress)):
            out[i] = row
        return out

    def read(self, image: ImageLike) -> np.ndarray:
        """As `read_image`, but refusing an image that is too large for the preset."""
        rgb = read_image(image)
        width, height = preset_named(self.preset).cells.working_size(rgb.shape[1], len(rgb))
        if width * height > _MOST_PIXELS:
            name = image if isinstance(image, str | os.PathLike) else "image"
            raise ImageError(
                f"{name}: the {self.preset} preset would work at {width}x{height} pixels, "
                "which is too many; reduce or crop the image"
            )
        return rgb

    def s1(self, image: ImageLike) -> list[np.ndarray]:
        """Per scale, shape (height, width, orientations). Needs no training."""
        return preset_named(self.preset).cells.s1(self.read(image))

    def c1(self, image: Input) -> C1:
        """The image's C1 bands. Needs no training."""
        cells = preset_named(self.preset).cells
        if isinstance(image, C1):
            depths = {band.shape[2:] for band in image.bands}
            if image.preset != self.preset or depths != {(len(cells.channels),)}:
                raise ImageError(f"this C1 layer was not made by the {self.preset} preset")
            return image
        rgb = self.read(image)
        return C1(self.preset, cells.c1(rgb), (rgb.shape[1], len(rgb)))

    def s2(self, image: Input) -> list[list[np.ndarray]]:
        """Per patch size and band, shape (rows, columns, patches of that size)."""
        return self._units().s2(self.c1(image).bands)

    def c2(self, image: Input) -> np.ndarray:
        """Shape (n_features_,)."""
        return self._units().c2(self.c1(image).bands)

    def matches(self, image: Input) -> Matches:
        """Where in the image each patch responded most."""
        units, layer = self._units(), self.c1(image)
        scores, where = units.matches(layer.bands)
        cells, (bands, rows, columns, sides) = preset_named(self.preset).cells, where.T
        steps = np.array([cells.cell_size(i, layer.size) for i in range(len(layer.bands))])[bands]
        corners = np.column_stack([columns, rows])
        ends = corners + sides[:, None] + 1  # a cell is two steps wide
        xyxy = np.minimum(np.hstack([corners * steps, ends * steps]), layer.size * 2)
        return Matches(xyxy.astype(np.float32), bands, scores)

    @property
    def patches_(self) -> list[np.ndarray]:
        """Per patch size, shape (count, n, n, channels)."""
        return self._units().groups

    @property
    def n_features_(self) -> int:
        """The length of each image's C2 vector."""
        return self._units().n_features

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The columns of `transform`: c2_0, c2_1 and so on."""
        return np.array([f"c2_{i}" for i in range(self.n_features_)], object)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the patches as a model file."""
        write_model(path, KIND, *self.to_model())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> HMAX:
        """Read the patches of a saved `HMAX` or `HMAXClassifier`."""
        metadata, arrays = read_model(path, KIND)
        try:
            return cls.from_model(metadata, arrays)
        except (KeyError, ModelError, SettingError) as error:
            raise ModelError(f"{path}: the model is not valid: {error}") from error

    def to_model(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The metadata and arrays of a model file."""
        units = self._units()
        seed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        metadata = {"preset": self.preset, "tuning": units.tuning, "seed": seed}
        return metadata, prefixed("units", units.to_arrays())

    @classmethod
    def from_model(cls, metadata: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> HMAX:
        """The reverse of `to_model`."""
        hmax = cls(metadata["preset"], tuning=metadata["tuning"], random_state=metadata["seed"])
        tuning, own = hmax._tuning(), section("units", arrays)
        hmax.units_ = (
            RadialUnits.from_arrays(own, tuning) if tuning else LearnedUnits.from_arrays(own)
        )
        hmax.preset_, hmax.n_patches = hmax.preset, sum(map(len, hmax.units_.groups))
        return hmax

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _units(self) -> RadialUnits | LearnedUnits:
        if getattr(self, "preset_", None) != self.preset:
            raise UntrainedError("the model has no patches yet; call fit first")
        return self.units_

    def _tuning(self) -> str | None:
        usual = preset_named(self.preset).tuning
        if self.tuning is not None and usual is None:
            raise SettingError("tuning applies to the paper and serre presets only")
        if self.tuning not in (None, *TUNINGS):
            raise SettingError(f"tuning must be one of {', '.join(TUNINGS)}, not {self.tuning!r}")
        return self.tuning or usual

    def _count(self) -> int:
        count = preset_named(self.preset).n_patches if self.n_patches is None else self.n_patches
        if not isinstance(count, Integral) or not 1 <= count <= _MOST_PATCHES:
            raise SettingError(f"n_patches must be from 1 to {_MOST_PATCHES}, not {count!r}")
        return int(count)

    def _adopt(self, other: HMAX) -> None:
        if other.preset != self.preset:
            raise SettingError(
                f"{self.patches}: holds patches of the {other.preset} preset, not {self.preset}"
            )
        if self.n_patches not in (None, other.n_patches):
            raise SettingError(
                f"{self.patches}: holds {other.n_patches} patches, not {self.n_patches}"
            )
        self.units_, self.preset_ = other.units_, self.preset
        if isinstance(self.units_, RadialUnits) and self.tuning:
            self.units_.tuning = self.tuning

    def _supplied_groups(self) -> list[np.ndarray]:
        if self.patches is None:
            return []
        if self._tuning() is None:
            raise SettingError("the default preset takes patches only as the path of a model")
        given = [self.patches] if isinstance(self.patches, np.ndarray) else self.patches
        try:
            groups = [np.array(group, np.float32, order="C") for group in given]
        except (TypeError, ValueError):
            groups = []
        if not groups or not all(map(is_group, groups)):
            raise SettingError(
                "patches must be the path of a model, or finite arrays of shape (count, n, n, 4) "
                f"with n up to {LARGEST_PATCH}"
            )
        return groups


def as_batch(images: Iterable[Input]) -> Sequence[Input]:
    """The images as a list. A lone image would otherwise be read as its rows or letters."""
    lone = isinstance(images, str | os.PathLike | Image.Image | C1)
    if isinstance(images, np.ndarray) and images.dtype.kind in "buif":
        lone = images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4)
    if lone or not isinstance(images, Iterable):
        raise ImageError("expected a sequence of images; put a single image in a list")
    return list(images)


def learning_sample(images: Sequence[T], seed: Any) -> list[T]:
    """The images that patches are learned from."""
    return [images[i] for i in generator(seed).permutation(len(images))[:_LEARNING_IMAGES]]


def generator(seed: Any) -> np.random.Generator:
    if isinstance(seed, np.random.RandomState):
        seed = seed.randint(2**31)
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise SettingError(f"random_state must be a whole number from 0, not {seed!r}") from None
