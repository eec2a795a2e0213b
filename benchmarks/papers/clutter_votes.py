"""clutter50 encoded once, so that a variant of the first paper's system costs only its voting."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

import sightword
from sightword.evaluation.metrics import Evaluation
from sightword.progress import silent
from sightword.propose.hough import training
from sightword.propose.hough.associations import Associations, Scene
from sightword.propose.hough.firings import Encoder
from sightword.propose.hough.spaces import HoughSpaces

MOST_JETS = 10
_FOLDS = 5


@dataclasses.dataclass(frozen=True)
class Variant:
    """The bin size, and how many words of each type fire at a point."""

    bin_size: int = 16
    jets: int = 6
    colour: int = 1


class Clutter:
    """The trained `paper` preset, and its scenes. Votes have shape (scenes, objects)."""

    def __init__(self, folder: Path, saved: Path | None, seed: int) -> None:
        self.seed = seed
        self.train, self.test = (
            sightword.load_dataset(folder / f"{name}.json") for name in ("train", "test")
        )
        if saved:
            self.detector = sightword.Detector.load(saved)
        else:
            words = sightword.load_dataset(folder / "vocabulary.json")
            self.detector = sightword.Detector("paper", seed).fit(self.train, vocabulary=words)
        model = self.detector.model
        if (
            model.settings != sightword.Detector("paper").settings
            or list(model.names) != self.train.names
        ):
            raise sightword.ModelError(f"{saved}: is not the paper preset, trained on this data")
        self.voter, self.names = model.hough, self.train.names
        self.kinds = np.repeat(list(self.voter.encoder.vocabularies), self.voter.encoder.sizes)
        self.present, self.present_in_training = (
            np.array([np.isin(self.names, sample.names) for sample in data])
            for data in (self.test, self.train)
        )
        self._votes: dict[Variant, np.ndarray] = {}

    @cached_property
    def evaluation(self) -> Evaluation:
        return sightword.evaluate(self.detector, self.test)

    def votes(self, variant: Variant) -> np.ndarray:
        """Each object's strongest vote in each test scene."""
        if variant not in self._votes:
            train, test = (self._thinned(scenes, variant) for scenes in self._scenes)
            self._votes[variant] = _strongest(self._observe(train, variant), test)
        return self._votes[variant]

    def left_out_votes(self, variant: Variant) -> np.ndarray:
        """The same in each training scene, by the associations of the other folds."""
        scenes = self._thinned(self._scenes[0], variant)
        order = np.random.default_rng(self.seed).permutation(len(scenes))
        folds = [order[k::_FOLDS] for k in range(_FOLDS)]
        parts = [self._observe([scenes[i] for i in fold], variant) for fold in folds]
        votes = np.empty((len(scenes), len(self.names)))
        for k, fold in enumerate(folds):
            others = Associations.total(parts[:k] + parts[k + 1 :])
            votes[fold] = _strongest(others, [scenes[i] for i in fold])
        return votes

    @cached_property
    def _scenes(self) -> list[list[Scene]]:
        own, settings = self.voter.encoder, self.detector.settings
        encoder = Encoder(own.vocabularies, {"jets": MOST_JETS}, own.spacing)
        return [
            [s for (s,) in training.encode_scenes(data, self.names, encoder, settings, silent)]
            for data in (self.train, self.test)
        ]

    def _thinned(self, scenes: Sequence[Scene], variant: Variant) -> list[Scene]:
        """Each type's words are in order of nearness, so a slice is a smaller search."""
        kinds = [
            (kind, rank)
            for kind in self.voter.encoder.vocabularies
            for rank in range(MOST_JETS if kind == "jets" else 1)
        ]
        kept = [rank < getattr(variant, kind) for kind, rank in kinds]
        firings = (
            dataclasses.replace(s.firings, words=s.firings.words.compress(kept, 1)) for s in scenes
        )
        return [dataclasses.replace(s, firings=f) for s, f in zip(scenes, firings, strict=True)]

    def _observe(self, scenes: Sequence[Scene], variant: Variant) -> Associations:
        every = np.ones(len(self.names), bool)
        return Associations.observe(scenes, variant.bin_size, len(self.kinds), every)


def _strongest(associations: Associations, scenes: Sequence[Scene]) -> np.ndarray:
    spaces, size = HoughSpaces(associations), associations.bin_size
    return np.array(
        [spaces.votes(scene.firings.binned(size, spaces.n_words)).max((0, 1)) for scene in scenes]
    )
