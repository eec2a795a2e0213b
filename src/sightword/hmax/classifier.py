"""`HMAXClassifier`: images to categories."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from sightword.errors import DataError, ModelError, SettingError
from sightword.hmax.errors import UntrainedError
from sightword.hmax.network import fit_network
from sightword.hmax.presets import preset_named
from sightword.hmax.readout import Readout
from sightword.hmax.ridge import fit_ridge
from sightword.hmax.transformer import HMAX, KIND, Input, as_batch, generator
from sightword.io.model_file import prefixed, read_model, section, write_model
from sightword.progress import Progress, silent

_BATCH = 256  # images whose features are held at once, in prediction


class HMAXClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of images: `HMAX`, then the paper's network or a ridge classifier.

    The parameters are those of `HMAX`, and ``class_weight``: "balanced" makes every category
    count the same however few its images, and None makes every image count the same.
    With two categories it is a yes/no test: one output, which is positive for ``classes_[1]``.
    """

    def __init__(
        self,
        preset: str = "default",
        n_patches: int | None = None,
        *,
        tuning: str | None = None,
        patches: Any = None,
        class_weight: str | None = "balanced",
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.n_patches = n_patches
        self.tuning = tuning
        self.patches = patches
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, images: Iterable[Input], y: ArrayLike, progress: Progress = silent) -> Self:
        """Learn patches from the images, then the categories from their C2 features."""
        listed, options = as_batch(images), self.get_params(deep=False)
        del options["class_weight"]
        self._encoded(y, len(listed))  # fail before the long part
        hmax = HMAX(**options).fit(listed, progress=progress)
        features = hmax.transform(listed, progress)
        progress("Training the classifier", 0, 1)
        return self.fit_features(hmax, features, y)

    def fit_features(self, hmax: HMAX, features: np.ndarray, y: ArrayLike) -> Self:
        """Learn only the categories, from features that a trained `HMAX` has already computed."""
        classes, labels = self._encoded(y, len(features))
        features = _checked_features(features, hmax)
        weights = np.ones(len(labels))
        if self.class_weight == "balanced":
            weights = len(labels) / len(classes) / np.bincount(labels)[labels]
        preset = preset_named(hmax.preset)
        if preset.network:
            self.readout_ = fit_network(features, labels, weights, generator(self.random_state))
        else:
            self.readout_ = fit_ridge(features, labels, weights, preset.tuning is not None)
        self.hmax_, self.classes_ = hmax, classes
        return self

    def decision_function(self, images: Iterable[Input]) -> np.ndarray:
        """Outputs trained towards -1 and +1: shape (n, n_classes), or (n,) for two classes."""
        outputs = self._outputs(images)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def predict_proba(self, images: Iterable[Input]) -> np.ndarray:
        """Shape (n, n_classes), in the order of ``classes_``."""
        return self._readout().probabilities(self._outputs(images))

    def predict(self, images: Iterable[Input]) -> np.ndarray:
        """Each image's most likely category."""
        best = self.predict_proba(images).argmax(1)
        return self.classes_[best]

    def proba_of_features(self, features: np.ndarray) -> np.ndarray:
        """As `predict_proba`, from the C2 features of ``hmax_``."""
        readout = self._readout()
        return readout.probabilities(readout.outputs(_checked_features(features, self.hmax_)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, atomically."""
        readout = prefixed("readout", self._readout().to_arrays())
        metadata, arrays = self.hmax_.to_model()
        metadata |= {"classes": self.classes_.tolist(), "balanced": self.class_weight is not None}
        write_model(path, KIND, metadata, arrays | readout)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model that `save` or ``sightword hmax train`` wrote."""
        metadata, arrays = read_model(path, KIND)
        if "classes" not in metadata:
            raise ModelError(f"{path}: holds patches but no classifier")
        try:
            hmax, classes = HMAX.from_model(metadata, arrays), metadata["classes"]
            if not _are_classes(classes):
                raise ModelError("its categories are not two or more distinct names or numbers")
            weight = "balanced" if metadata["balanced"] else None
            model = cls(**hmax.get_params(), class_weight=weight)
            model.hmax_, model.classes_ = hmax, np.array(classes)
            own = section("readout", arrays)
            model.readout_ = Readout.from_arrays(own, hmax.n_features_, len(classes))
        except (KeyError, ModelError, SettingError) as error:
            raise ModelError(f"{path}: the model is not valid: {error}") from error
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _readout(self) -> Readout:
        if not hasattr(self, "readout_"):
            raise UntrainedError("the classifier is not trained yet; call fit first")
        return self.readout_

    def _outputs(self, images: Iterable[Input]) -> np.ndarray:
        readout, listed = self._readout(), as_batch(images)
        batches = (listed[i : i + _BATCH] for i in range(0, max(1, len(listed)), _BATCH))
        return np.vstack([readout.outputs(self.hmax_.transform(batch)) for batch in batches])

    def _encoded(self, y: ArrayLike, count: int) -> tuple[np.ndarray, np.ndarray]:
        if self.class_weight not in ("balanced", None):
            raise SettingError(f"class_weight is 'balanced' or None, not {self.class_weight!r}")
        try:
            labels = np.asarray(y)
            classes, numbers = np.unique(labels, return_inverse=True)
        except (TypeError, ValueError):
            raise DataError("the labels must be all names or all whole numbers") from None
        if labels.shape != (count,):
            raise DataError(f"{count} image(s) need one label each, not shape {labels.shape}")
        if len(classes) < 2:
            raise DataError(
                "training needs at least two categories; to recognise one, add a second of "
                "pictures without it"
            )
        if not _are_classes(classes.tolist()):
            raise DataError("the labels must be all names or all whole numbers")
        return classes, numbers


def _are_classes(classes: object) -> bool:
    if not isinstance(classes, list):
        return False
    named = all(isinstance(c, str) for c in classes)
    numbered = all(isinstance(c, int | float) and c % 1 == 0 for c in classes)
    return (named or numbered) and len(set(classes)) == len(classes) > 1


def _checked_features(features: np.ndarray, hmax: HMAX) -> np.ndarray:
    features = np.asarray(features, np.float32)
    if features.shape[1:] != (hmax.n_features_,) or not np.isfinite(features).all():
        raise DataError(f"features must be finite, with shape (n, {hmax.n_features_})")
    return features
