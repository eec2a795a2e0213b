"""The first paper's detector: an encoder, Hough spaces, and a threshold per object."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sightword import boxes
from sightword.compute.stopwatch import stage
from sightword.errors import ModelError, SettingError
from sightword.features import FEATURES
from sightword.features.frame import Frame
from sightword.io.dataset import Dataset
from sightword.io.model_file import checked, prefixed, section
from sightword.progress import Progress, tracked
from sightword.settings import HoughSettings
from sightword.voting.candidates import THRESHOLD, Candidates
from sightword.voting.hough import training
from sightword.voting.hough.associations import Associations
from sightword.voting.hough.ballots import NO_BALLOTS, list_votes
from sightword.voting.hough.firings import Encoder
from sightword.voting.hough.spaces import HoughSpaces, local_peaks
from sightword.voting.protocol import Ballots
from sightword.voting.vocabulary import Vocabulary

_FOLDS = 5
_MOST_WEAK_PEAKS = 200  # below their thresholds; each costs a box
_SAME_COPY = 0.3  # overlap above which two peaks are one copy
_MOST_WORDS = 1 << 15  # links hold their numbers as int16
_MAX_COORDINATE = 1e6  # of a word, so that its square cannot overflow and spoil the search
_MAX_VOTE = 1e12


class HoughModel:
    """A `Model` made of counted associations.

    Attributes
    ----------
    spaces : one `HoughSpaces` per bin size in use.
    fits : shape (n_objects, 5)
        The threshold, then the strongest vote's mean and deviation when absent and when present.
    """

    def __init__(
        self,
        names: Sequence[str],
        settings: HoughSettings,
        encoder: Encoder,
        associations: Sequence[Associations],
        fits: np.ndarray,
    ) -> None:
        self.names, self.settings, self.encoder, self.fits = tuple(names), settings, encoder, fits
        self.spaces = [HoughSpaces(part) for part in associations]

    @classmethod
    def learn(
        cls,
        data: Dataset,
        vocabulary: Dataset,
        settings: HoughSettings,
        seed: int,
        progress: Progress,
        weights: Path | None,
    ) -> HoughModel:
        _check_features(settings)
        if unknown := sorted(set(settings.bin_sizes) - set(data.names)):
            raise SettingError(f"bin_sizes names {unknown[0]!r}, which is not in the data")
        encoder = training.learn_encoder(
            vocabulary, settings, np.random.default_rng(seed), progress
        )
        return cls((), settings, encoder, (), np.zeros((0, 5))).extended(data, seed, progress)

    def extended(self, data: Dataset, seed: int, progress: Progress) -> HoughModel:
        """Count more scenes with the same vocabulary. Known objects keep their thresholds."""
        names = [*self.names, *(name for name in data.names if name not in self.names)]
        images = training.encode_scenes(data, names, self.encoder, self.settings, progress)
        order = np.random.default_rng(seed).permutation(len(images))
        folds = [[s for i in order[k::_FOLDS] for s in images[i]] for k in range(_FOLDS)]
        known = {
            old.bin_size: [old.renumbered(np.arange(len(self.names)), len(names))]
            for old in (spaces.associations for spaces in self.spaces)
        }
        fits = np.concatenate([self.fits, np.zeros((len(names) - len(self.names), 5))])
        bin_sizes, totals = _bin_sizes(names, self.settings), []
        for size in np.unique(bin_sizes).tolist():
            wanted = bin_sizes == size
            parts = [Associations.observe(f, size, self.encoder.n_words, wanted) for f in folds]
            parts += known.get(size, [])
            totals.append(Associations.total(parts))
            left_out = (
                votes
                for k, fold in enumerate(folds)
                for votes in training.strongest_votes(
                    HoughSpaces(Associations.total(parts[:k] + parts[k + 1 :])), fold
                )
            )
            count = sum(map(len, folds))
            unseen = np.array(list(tracked(left_out, "Learning thresholds", count, progress)))
            scenes = [scene for fold in folds for scene in fold]
            memorised = np.array(list(training.strongest_votes(HoughSpaces(totals[-1]), scenes)))
            for number in np.flatnonzero(wanted):
                if number >= len(self.names):
                    fits[number] = training.fit_threshold(
                        unseen[..., number], memorised[..., number]
                    )
        return HoughModel(names, self.settings, self.encoder, totals, fits)

    def without(self, names: set[str]) -> HoughModel:
        kept = np.array([name not in names for name in self.names], bool)
        numbers = np.where(kept, kept.cumsum() - 1, -1)
        left = [name for name in self.names if name not in names]
        parts = [spaces.associations.renumbered(numbers, len(left)) for spaces in self.spaces]
        parts = [part for part in parts if part.copies.any()]
        return HoughModel(left, self.settings, self.encoder, parts, self.fits[kept])

    def renamed(self, names: tuple[str, ...]) -> HoughModel:
        own = self.settings.bin_sizes
        sizes = {new: own[old] for old, new in zip(self.names, names, strict=True) if old in own}
        settings = self.settings.changed({"bin_sizes": sizes})
        return HoughModel(
            names, settings, self.encoder, [s.associations for s in self.spaces], self.fits
        )

    def frame(self, image: np.ndarray, resolution: int) -> Frame:
        return Frame.within(image, resolution)

    def find(self, frame: Frame, min_score: float) -> Candidates:
        firings = self.encoder(frame)
        found = [Candidates.upright(np.zeros(0, int), np.zeros(0), np.zeros((0, 4)))]
        for spaces in self.spaces if len(firings.points) else ():
            with stage("votes"):
                inputs = firings.binned(spaces.associations.bin_size, spaces.n_words)
                votes = spaces.votes(inputs)
            with stage("peaks and boxes"):
                peaks, scores = self._peaks(votes, min_score)
                found.append(Candidates.upright(peaks[:, 2], scores, spaces.boxes(inputs, peaks)))
        every = Candidates.joined(found)
        every = every[every.scores >= min_score]
        return every[boxes.nms(every.boxes, every.scores, every.objects, _SAME_COPY)]

    def ballots(self, frame: Frame) -> Ballots:
        firings = self.encoder(frame)
        if not (self.spaces and len(firings.points)):
            return NO_BALLOTS
        parts = [list_votes(s, self.encoder, firings, self.fits[:, 0]) for s in self.spaces]
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Ballots(*map(np.concatenate, columns))

    def summary(self) -> list[dict[str, Any]]:
        parts = [spaces.associations for spaces in self.spaces]
        links = np.sum([np.bincount(p.links[:, 1], minlength=len(self.names)) for p in parts], 0)
        copies = np.sum([part.copies for part in parts], 0)
        return [
            {
                "name": name,
                "views": int(copies[number]) // len(self.settings.scales),
                "associations": int(links[number]),
                "threshold": round(float(self.fits[number, 0]), 1),
            }
            for number, name in enumerate(self.names)
        ]

    def to_arrays(self) -> dict[str, np.ndarray]:
        words = {name: vocabulary.words for name, vocabulary in self.encoder.vocabularies.items()}
        arrays = {"fits": self.fits, **prefixed("words", words)}
        for spaces in self.spaces:
            arrays |= prefixed(
                f"bins{spaces.associations.bin_size}", spaces.associations.to_arrays()
            )
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], names: tuple[str, ...], settings: HoughSettings
    ) -> HoughModel:
        _check_features(settings)
        vocabularies = {}
        for name, most in settings.words.items():
            shape, bounds = (None, FEATURES[name].dimensions), (-_MAX_COORDINATE, _MAX_COORDINATE)
            words = checked(arrays, f"words.{name}", np.float32, shape, *bounds)
            if not 1 <= len(words) <= most:
                raise ModelError(f"vocabulary {name!r} has {len(words)} words, not 1 to {most}")
            vocabularies[name] = Vocabulary(words)
        encoder = Encoder(vocabularies, settings.neighbours, settings.spacing)
        parts = [
            Associations.from_arrays(
                section(f"bins{size}", arrays), size, encoder.n_words, len(names)
            )
            for size in np.unique(_bin_sizes(names, settings)).tolist()
        ]
        fits = checked(arrays, "fits", float, (len(names), 5), -_MAX_VOTE, _MAX_VOTE)
        return cls(names, settings, encoder, parts, fits)

    def _peaks(self, votes: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray]:
        peaks = local_peaks(votes, self._floors(min_score))
        x, y, objects = peaks.T
        scores = self._scores(votes[y, x, objects], objects)
        order = np.argsort(-scores, kind="stable")
        # Each object's best peak stays, since presence and ROC curves are read from it.
        firsts = np.unique(objects[order], return_index=True)[1]
        count = min((scores >= THRESHOLD).sum() + _MOST_WEAK_PEAKS, len(order))
        kept = order[np.union1d(firsts, np.arange(count))]
        return peaks[kept], scores[kept]

    def _widths(self) -> np.ndarray:
        """The step in votes that means the same for every object: from chance to threshold."""
        return np.maximum(self.fits[:, 0] - self.fits[:, 1], 0.25 * self.fits[:, 0]).clip(1e-3)

    def _scores(self, votes: np.ndarray, objects: np.ndarray) -> np.ndarray:
        excess = (votes - self.fits[objects, 0]) / self._widths()[objects]
        return 0.5 + 0.5 * excess / (0.5 + np.abs(excess))  # never saturates, so ranks survive

    def _floors(self, min_score: float) -> np.ndarray:
        """The vote at which each object reaches a score: the inverse of `_scores`."""
        lift = np.clip(2 * min_score - 1, -1 + 1e-9, 1 - 1e-9)
        return (self.fits[:, 0] + self._widths() * 0.5 * lift / (1 - abs(lift))).clip(1e-6)


def _bin_sizes(names: Sequence[str], settings: HoughSettings) -> np.ndarray:
    return np.array([settings.bin_sizes.get(name, settings.bin_size) for name in names], int)


def _check_features(settings: HoughSettings) -> None:
    unknown = {*settings.words, *settings.neighbours} - set(FEATURES)
    if unknown or not settings.words:
        raise SettingError(
            f"feature types must be among {', '.join(FEATURES)}, not {sorted(unknown) or 'none'}"
        )
    if sum(settings.words.values()) > _MOST_WORDS:
        raise SettingError(f"the vocabularies may have at most {_MOST_WORDS} words in all")
