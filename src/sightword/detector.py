"""The detector: learn objects, keep them in a file, and find them."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sightword import boxes
from sightword.detections import Detections
from sightword.errors import DataError, ModelError, SettingError
from sightword.explaining import draw_explanation
from sightword.hypotheses import THRESHOLD
from sightword.io.camera import Camera
from sightword.io.dataset import Dataset, Sample
from sightword.io.images import ImageLike, read_image
from sightword.io.model_file import read_model, write_model
from sightword.io.text import plain_name
from sightword.migration import opened
from sightword.model import Model
from sightword.pipeline import find
from sightword.presets import PRESETS
from sightword.progress import Progress, silent
from sightword.refine import refined
from sightword.refine.masks import with_masks
from sightword.refine.space import Locator
from sightword.settings import FewShotSettings, Settings
from sightword.teaching.lessons import Lesson
from sightword.teaching.sheet import draw_lessons
from sightword.training.advice import summary
from sightword.training.forgetting import merged, without_lessons
from sightword.training.learn import extended, untaught
from sightword.training.rejecting import with_backgrounds, with_rejection


class Detector:
    """Learns objects from labelled pictures, and finds them in others.

    Parameters
    ----------
    preset : the name of a table of choices in `sightword.presets`.
    seed : the same seed and data give the same model.
    **settings : choices that replace the preset's; see `sightword.settings`.
    """

    def __init__(self, preset: str = "default", seed: int = 0, **settings: Any) -> None:
        if not isinstance(preset, str) or preset not in PRESETS:
            raise SettingError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise SettingError(f"seed must be a whole number, 0 or more, not {seed!r}")
        self.preset: str = preset
        self.seed: int = int(seed)
        self.settings: Settings = PRESETS[preset].settings.changed(settings)
        self._model: Model | None = None

    @property
    def names(self) -> list[str]:
        """The objects that it knows."""
        return list(self._model.names) if self._model else []

    @property
    def lessons(self) -> list[Lesson]:
        """Each view and rejection that it was taught. The ``paper`` preset keeps none."""
        return self._model.lessons.listed(self._model.names) if self._model else []

    @property
    def model(self) -> Model:
        """What was learned. It is replaced, never changed, by `fit`, `add` and `remove`."""
        if self._model is None:
            raise ModelError("the detector knows no objects yet: call fit, or Detector.load")
        return self._model

    def fit(
        self,
        data: Dataset,
        *,
        vocabulary: Dataset | None = None,
        weights: str | os.PathLike[str] | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn these objects, in place of any known ones.

        ``vocabulary`` is a separate labelled set to learn the shared words from. ``weights`` is a
        folder that holds the pretrained network of ``accurate``, in place of a download.
        """
        if weights is not None and not getattr(self.settings, "pretrained", False):
            raise SettingError("only the accurate preset takes pretrained weights")
        if vocabulary is not None and isinstance(self.settings, FewShotSettings):
            raise SettingError("only the paper preset takes a separate set for its vocabulary")
        folder = None if weights is None else Path(weights)
        words_from = _labelled(data if vocabulary is None else vocabulary)
        model = untaught(
            PRESETS[self.preset], self.settings, words_from, folder, self.seed, progress
        )
        self._model = extended(model, _labelled(data), self.seed, progress)
        return self

    def add(self, data: Dataset, *, progress: Progress = silent) -> Self:
        """Learn more objects, or more views of known ones, without the earlier photos.

        A photo with no boxes is a background, and what is reported in it becomes a rejection. Among
        labelled photos, that goes only for the objects that those label.
        """
        if self._model is None:
            return self.fit(data, progress=progress)
        model, rejects = self._model, isinstance(self.settings, FewShotSettings)
        if _labelled(data, or_backgrounds=rejects).names:
            model = extended(model, data, self.seed, progress)
        backgrounds = [sample for sample in data if rejects and not sample.names]
        if backgrounds:
            model = with_backgrounds(model, backgrounds, data.names or model.names, progress)
        self._model = model
        return self

    def remove(self, *names: str) -> Self:
        """Forget objects. If one is unknown, nothing changes."""
        model = self.model
        _check_known(model, names)
        self._model = model.keeping(np.array([name not in names for name in model.names], bool))
        return self

    def forget(self, *ids: str, progress: Progress = silent) -> Self:
        """Take back `lessons`. If an id is unknown, nothing changes."""
        known = [lesson.id for lesson in self.lessons]
        if unknown := [given for given in ids if given not in known]:
            raise ModelError(f"no lesson has the id {unknown[0]!r}; `info --lessons` lists them")
        if ids:
            self._model = without_lessons(self.model, np.isin(known, ids), self.seed, progress)
        return self

    def rename(
        self, old: str, new: str, *, merge: bool = False, progress: Progress = silent
    ) -> Self:
        """Give an object another name. With ``merge``, that may be another object's, and the two
        become one, with the lessons of both."""
        model = self.model
        _check_known(model, [old])
        if not isinstance(new, str) or not (new := plain_name(new)):
            raise SettingError("an object's name must be text that is not empty")
        if new == old or new not in model.names:
            self._model = model.renamed(old, new)
        elif not merge:
            raise ModelError(f"an object is already named {new!r}; merge the two if they are one")
        elif isinstance(model.settings, FewShotSettings):
            numbers = model.names.index(old), model.names.index(new)
            self._model = merged(model, *numbers, self.seed, progress)
        else:
            raise SettingError("the paper preset cannot merge objects: train it again")
        self.settings = self._model.settings
        return self

    def reject(
        self, image: ImageLike, name: str, xyxy: ArrayLike, *, progress: Progress = silent
    ) -> Self:
        """Learn that what this box shows is not the named object, so that the false alarm stops."""
        model = self.model
        _check_known(model, [name])
        if not isinstance(model.settings, FewShotSettings):
            raise SettingError("the paper preset cannot learn from a false alarm")
        sample = Sample(image, name, xyxy)
        rgb = sample.read()
        box = boxes.clipped(sample.xyxy[0], rgb.shape[1::-1])
        if boxes.sizes(box).min() <= 0:
            raise DataError(f"{sample.title}: the box of {name!r} lies outside the image")
        self._model = with_rejection(model, rgb, model.names.index(name), box)
        return self

    def detect(
        self,
        image: ImageLike,
        min_score: float | None = None,
        *,
        resolution: int | None = None,
        masks: bool = False,
        camera: Camera | str | os.PathLike[str] | None = None,
        sizes: Mapping[str, float] | None = None,
    ) -> Detections:
        """Find the objects in a path, a PIL image or an RGB array.

        Without ``min_score``, each object's learned threshold applies; 0 gives every candidate.
        ``resolution`` fixes the longer side that the image is searched at, in place of the plan.
        ``masks`` adds each copy's pixels. A ``camera``, or its calibration file, adds the 3-D pose
        of the flat objects whose real widths ``sizes`` gives by name.
        """
        model, floor = self.model, _score_floor(min_score)
        rgb, locator = read_image(image), Locator.of(model, camera, sizes)
        found, job = find(model, rgb, floor, self._checked(resolution))
        result = refined(found, job.model, job.pixels, job.size)
        result = locator.located(result, job.rgb) if locator else result
        return with_masks(result, model, job.rgb) if masks else result

    def explain(
        self,
        image: ImageLike,
        min_score: float | None = None,
        *,
        objects: str | Iterable[str] = (),
        resolution: int | None = None,
    ) -> np.ndarray:
        """An RGB picture of the features that voted for each detection, and of the vote maps.

        It has a map for every object found and for the next strongest, up to eight in all.
        ``objects`` names the ones to show instead. The other arguments are those of `detect`.
        """
        model, floor = self.model, _score_floor(min_score)
        wanted = [objects] if isinstance(objects, str) else list(objects)
        _check_known(model, wanted)
        rgb = read_image(image)
        every, job = find(model, rgb, 0, self._checked(resolution))
        return draw_explanation(rgb, job, every, floor, wanted)

    def draw_lessons(self) -> np.ndarray:
        """An RGB sheet of the `lessons`, up to 600, each with its name and id."""
        if not self.lessons:
            raise ModelError("the model has no lessons to draw; the paper preset keeps none")
        return draw_lessons(self.model.lessons, self.model.names)

    def info(self) -> dict[str, Any]:
        """JSON-ready facts: the settings, how each object was learned, and from what."""
        model = self.model
        lessons = [{**vars(lesson), "xyxy": list(lesson.xyxy)} for lesson in self.lessons]
        return {**self._metadata(model), "objects": summary(model), "lessons": lessons}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, atomically."""
        model = self.model
        write_model(path, "detector", self._metadata(model), model.to_arrays())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model that `save` or ``sightword train`` wrote."""
        metadata, arrays = read_model(path, "detector")
        try:
            detector = cls(metadata["preset"], metadata["seed"], **metadata["settings"])
            names = tuple(metadata["names"])
            if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
                raise ModelError("its objects' names are not distinct texts")
            detector._model = opened(arrays, PRESETS[detector.preset], detector.settings, names)
        except (KeyError, TypeError, ModelError, SettingError) as error:
            raise ModelError(f"{path}: the model is not valid: {error}") from error
        return detector

    def _checked(self, resolution: int | None) -> int | None:
        return (
            resolution
            if resolution is None
            else self.settings.changed({"resolution": resolution}).resolution
        )

    def _metadata(self, model: Model) -> dict[str, Any]:
        settings = dataclasses.asdict(self.settings)
        names = list(model.names)
        return {"preset": self.preset, "seed": self.seed, "settings": settings, "names": names}

    def __repr__(self) -> str:
        return f"<Detector: preset {self.preset!r}, {len(self.names)} objects>"


def _score_floor(min_score: float | None) -> float:
    if min_score is None:
        return THRESHOLD
    if not (isinstance(min_score, int | float | np.number) and 0 <= min_score <= 1):
        raise SettingError(f"min_score must be from 0 to 1, not {min_score!r}")
    return min_score


def _check_known(model: Model, names: Iterable[str]) -> None:
    for name in names:
        if name not in model.names:
            raise ModelError(f"no object is named {name!r}; there are: {', '.join(model.names)}")


def _labelled(data: Dataset, *, or_backgrounds: bool = False) -> Dataset:
    if not isinstance(data, Dataset):
        raise DataError(f"expected the result of load_dataset, not {type(data).__name__}")
    if not (data.names or (or_backgrounds and len(data))):
        where = f"{data[0].path.parent}: " if len(data) and data[0].path else ""
        raise DataError(f"{where}the data has no labelled objects")
    return data
