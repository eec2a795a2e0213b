"""Caltech-101 with C2 computed once for each preset, and splits that can all share it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import hmax_data
import numpy as np

import sightword

_RESERVED = 2  # images of each category that patches come from; 5% of 45


class Caltech:
    """``names`` leaves out the background."""

    def __init__(self, folder: Path, presets: Sequence[str], splits: int, seed: int) -> None:
        self.presets, self.splits, self.seed = presets, splits, seed
        self.paths, self.labels = hmax_data.read_caltech(folder)
        self.names = sorted(set(self.labels.tolist()) - {hmax_data.BACKGROUND})
        self.reserved, _ = hmax_data.split(self.labels, dict.fromkeys(self.names, _RESERVED), seed)
        self._models: dict[str, sightword.HMAX] = {}
        self._features: dict[str, dict[int, np.ndarray]] = {preset: {} for preset in presets}

    def split(self, counts: Mapping[str, int], repeat: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Training and test images. Those that gave the patches are always for training."""
        order = np.random.default_rng([self.seed, repeat, 1]).permutation(len(self.labels))
        order = order[np.argsort(~np.isin(order, self.reserved), kind="stable")]
        parts = [
            np.split(order[self.labels[order] == name], [max(count, _RESERVED)])
            for name, count in counts.items()
        ]
        train, test = zip(*parts, strict=True)
        return np.concatenate(train), np.concatenate(test)

    def hmax(self, preset: str) -> sightword.HMAX:
        if preset not in self._models:
            images = [self.paths[i] for i in self.reserved]
            self._models[preset] = sightword.HMAX(preset, random_state=self.seed).fit(images)
        return self._models[preset]

    def c2(self, preset: str, images: np.ndarray) -> np.ndarray:
        known = self._features.setdefault(preset, {})
        if new := [i for i in images.tolist() if i not in known]:
            rows = self.hmax(preset).transform([self.paths[i] for i in new])
            known.update(zip(new, rows, strict=True))
        return np.stack([known[i] for i in images.tolist()])

    def classifier(self, preset: str, train: np.ndarray) -> sightword.HMAXClassifier:
        model = sightword.HMAXClassifier(preset, random_state=self.seed)
        return model.fit_features(self.hmax(preset), self.c2(preset, train), self.labels[train])
