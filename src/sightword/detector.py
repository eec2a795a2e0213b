"""The detector: learn objects, keep them in a file, and find them."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sightword import boxes
from sightword.detections import Detections
from sightword.errors import DataError, ModelError, SettingError
from sightword.explaining import draw_explanation
from sightword.features.frame import Frame
from sightword.io.dataset import Dataset, Sample
from sightword.io.images import ImageLike, read_image
from sightword.io.model_file import read_model, write_model
from sightword.io.text import plain_name
from sightword.presets import PRESETS
from sightword.progress import Progress, silent
from sightword.settings import FewShotSettings, HoughSettings, Settings
from sightword.voting.candidates import THRESHOLD
from sightword.voting.fewshot.model import FewShotModel
from sightword.voting.hough.ballots import NO_BALLOTS
from sightword.voting.hough.model import HoughModel
from sightword.voting.impostors import impostor_of, is_impostor
from sightword.voting.protocol import Model

_MODELS: dict[type, type[Model]] = {FewShotSettings: FewShotModel, HoughSettings: HoughModel}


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
        self.settings: Settings = PRESETS[preset].changed(settings)
        self._model: Model | None = None

    @property
    def names(self) -> list[str]:
        """The objects that it knows."""
        return _real_names(self._model) if self._model else []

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
        folder = None if weights is None else Path(weights)
        words_from = _labelled(data if vocabulary is None else vocabulary)
        learn = _MODELS[type(self.settings)].learn
        self._model = learn(_labelled(data), words_from, self.settings, self.seed, progress, folder)
        return self

    def add(self, data: Dataset, *, progress: Progress = silent) -> Self:
        """Learn more objects, or more views of known ones, without the earlier photos."""
        if self._model is None:
            return self.fit(data, progress=progress)
        self._model = self._model.extended(_labelled(data), self.seed, progress)
        return self

    def remove(self, *names: str) -> Self:
        """Forget objects. If one is unknown, nothing changes."""
        model = self.model
        _check_known(model, names)
        self._model = model.without({*names, *map(impostor_of, names)})
        return self

    def rename(self, old: str, new: str) -> Self:
        """Give an object another name."""
        model = self.model
        _check_known(model, [old])
        if not isinstance(new, str) or not (new := plain_name(new)):
            raise SettingError("an object's name must be text that is not empty")
        if new != old and new in model.names:
            raise ModelError(f"an object is already named {new!r}")
        changes = {old: new, impostor_of(old): impostor_of(new)}
        self._model = model.renamed(tuple(changes.get(name, name) for name in model.names))
        self.settings = self._model.settings
        return self

    def reject(
        self, image: ImageLike, name: str, xyxy: ArrayLike, *, progress: Progress = silent
    ) -> Self:
        """Learn that what this box shows is not the named object, so that the false alarm stops."""
        model = self.model
        _check_known(model, [name])
        if not isinstance(model, FewShotModel):
            raise SettingError("the paper preset cannot learn from a false alarm")
        sample = Sample(read_image(image), impostor_of(name), xyxy)
        self._model = model.extended(Dataset([sample]), self.seed, progress)
        return self

    def detect(
        self, image: ImageLike, min_score: float | None = None, *, resolution: int | None = None
    ) -> Detections:
        """Find the objects in a path, a PIL image or an RGB array.

        Without ``min_score``, each object's learned threshold applies; 0 gives every candidate.
        ``resolution`` replaces the working resolution, for small objects in large images.
        """
        model, floor = self.model, _score_floor(min_score)
        return _detections(model, self._frame(model, read_image(image), resolution), floor)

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
        frame = self._frame(model, rgb, resolution)
        every = _detections(model, frame, 0)
        # A blank or tiny frame has no candidates, and may be too small to describe.
        ballots = model.ballots(frame) if len(every) else NO_BALLOTS
        return draw_explanation(rgb, frame, ballots, every, floor, model.names, wanted)

    def info(self) -> dict[str, Any]:
        """JSON-ready facts: the preset, seed and settings, and how each object was learned."""
        model = self.model
        objects = [row for row in model.summary() if not is_impostor(row["name"])]
        return {**self._metadata(model), "names": _real_names(model), "objects": objects}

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
            kind = _MODELS[type(detector.settings)]
            detector._model = kind.from_arrays(arrays, names, detector.settings)
        except (KeyError, TypeError, ModelError, SettingError) as error:
            raise ModelError(f"{path}: the model is not valid: {error}") from error
        return detector

    def _frame(self, model: Model, rgb: np.ndarray, resolution: int | None) -> Frame:
        changes = {} if resolution is None else {"resolution": resolution}
        return model.frame(rgb, self.settings.changed(changes).resolution)

    def _metadata(self, model: Model) -> dict[str, Any]:
        settings = dataclasses.asdict(self.settings)
        names = list(model.names)
        return {"preset": self.preset, "seed": self.seed, "settings": settings, "names": names}

    def __repr__(self) -> str:
        return f"<Detector: preset {self.preset!r}, {len(self.names)} objects>"


def _detections(model: Model, frame: Frame, min_score: float) -> Detections:
    found = model.find(frame, min_score)
    xyxy = boxes.clipped(frame.boxes_to_input(found.boxes), frame.input_size)
    names = np.array([model.names[number] for number in found.objects], str)
    outlines = found.outlines / frame.zoom
    every = Detections(xyxy, found.scores, names, found.angles, outlines, frame.input_size)
    return every[boxes.areas(xyxy) > 0]


def _score_floor(min_score: float | None) -> float:
    if min_score is None:
        return THRESHOLD
    if not (isinstance(min_score, int | float | np.number) and 0 <= min_score <= 1):
        raise SettingError(f"min_score must be from 0 to 1, not {min_score!r}")
    return min_score


def _real_names(model: Model) -> list[str]:
    return [name for name in model.names if not is_impostor(name)]


def _check_known(model: Model, names: Iterable[str]) -> None:
    for name in names:
        if name not in model.names:
            raise ModelError(
                f"no object is named {name!r}; there are: {', '.join(_real_names(model))}"
            )


def _labelled(data: Dataset) -> Dataset:
    if not isinstance(data, Dataset):
        raise DataError(f"expected the result of load_dataset, not {type(data).__name__}")
    if not data.names:
        where = f"{data[0].path.parent}: " if len(data) and data[0].path else ""
        raise DataError(f"{where}the data has no labelled objects")
    return data
