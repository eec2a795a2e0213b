"""The first paper's detector: an encoder, Hough spaces, and a threshold per object."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sightword.compute.stopwatch import stage
from sightword.compute.table import new_numbers
from sightword.errors import ModelError, SettingError
from sightword.features import FEATURES
from sightword.hypotheses import Ballots, Hypotheses
from sightword.io.dataset import Dataset
from sightword.io.model_file import checked, prefixed, section
from sightword.plan.windows import Window
from sightword.progress import Progress, tracked
from sightword.propose.hough import training
from sightword.propose.hough.associations import Associations
from sightword.propose.hough.ballots import list_votes
from sightword.propose.hough.firings import Encoder
from sightword.propose.hough.spaces import HoughSpaces, local_peaks
from sightword.propose.vocabulary import Vocabulary
from sightword.settings import HoughSettings
from sightword.teaching.exemplars import Exemplars

_FOLDS = 5
_MOST_WEAK_PEAKS = 200  # below their thresholds; each costs a box
_MOST_WORDS = 1 << 15  # links hold their numbers as int16
_MAX_COORDINATE = 1e6  # of a word, so that its square cannot overflow and spoil the search
_MAX_VOTE = 1e12


class HoughVoter:
    """A `Proposer` made of counted associations.

    Its evidence is a peak's ``excess`` over its threshold, in steps of chance to threshold.

    Attributes
    ----------
    spaces : one `HoughSpaces` per bin size in use.
    fits : shape (n_objects, 5)
        The threshold, then the strongest vote's mean and deviation when absent and when present.
    """

    def __init__(
        self, encoder: Encoder, associations: Sequence[Associations], fits: np.ndarray
    ) -> None:
        self.encoder, self.fits = encoder, fits
        self.spaces = [HoughSpaces(part) for part in associations]

    @classmethod
    def empty(
        cls, vocabulary: Dataset, settings: HoughSettings, seed: int, progress: Progress
    ) -> HoughVoter:
        """With words learned from this set, and no objects."""
        _check_features(settings)
        rng = np.random.default_rng(seed)
        return cls(
            training.learn_encoder(vocabulary, settings, rng, progress), (), np.zeros((0, 5))
        )

    def extended(
        self,
        data: Dataset,
        names: Sequence[str],
        settings: HoughSettings,
        seed: int,
        progress: Progress,
    ) -> HoughVoter:
        """Count more scenes with the same vocabulary. Known objects keep their thresholds."""
        images = training.encode_scenes(data, names, self.encoder, settings, progress)
        order = np.random.default_rng(seed).permutation(len(images))
        folds = [[s for i in order[k::_FOLDS] for s in images[i]] for k in range(_FOLDS)]
        scenes = [scene for fold in folds for scene in fold]
        # Or else many easy pictures of one object would outweigh the few crowded scenes.
        weights = np.array([max(len(set(scene.objects)), 1) for scene in scenes])
        known = {
            old.bin_size: [old.renumbered(np.arange(len(self.fits)), len(names))]
            for old in (spaces.associations for spaces in self.spaces)
        }
        fits = np.concatenate([self.fits, np.zeros((len(names) - len(self.fits), 5))])
        bin_sizes, totals = _bin_sizes(names, settings), []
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
            unseen = np.array(list(tracked(left_out, "Learning thresholds", len(scenes), progress)))
            memorised = np.array(list(training.strongest_votes(HoughSpaces(totals[-1]), scenes)))
            for number in np.flatnonzero(wanted):
                if number >= len(self.fits):
                    fits[number] = training.fit_threshold(
                        unseen[..., number], memorised[..., number], weights
                    )
        return HoughVoter(self.encoder, totals, fits)

    def keeping(self, objects: np.ndarray, lessons: np.ndarray) -> HoughVoter:
        numbers = new_numbers(objects)[:-1]
        parts = [spaces.associations.renumbered(numbers, objects.sum()) for spaces in self.spaces]
        return HoughVoter(self.encoder, [p for p in parts if p.copies.any()], self.fits[objects])

    def propose(self, window: Window, exemplars: Exemplars, min_score: float) -> Hypotheses:
        firings, found = self.encoder(window.frame), []
        for spaces in self.spaces if len(firings.points) else ():
            with stage("votes"):
                inputs = firings.binned(spaces.associations.bin_size, spaces.n_words)
                votes = spaces.votes(inputs)
            with stage("peaks and boxes"):
                peaks, excess = self._peaks(votes, min_score)
                found.append(Hypotheses.of(peaks[:, 2], spaces.boxes(inputs, peaks), excess=excess))
        return Hypotheses.joined(found)

    def ballots(self, window: Window, exemplars: Exemplars) -> Ballots:
        firings = self.encoder(window.frame)
        spaces = self.spaces if len(firings.points) else ()
        parts = [list_votes(part, self.encoder, firings, self.fits[:, 0]) for part in spaces]
        return Ballots.joined([Ballots.none(), *parts])

    def summary(self, names: Sequence[str], settings: HoughSettings) -> list[dict[str, Any]]:
        parts = [spaces.associations for spaces in self.spaces]
        links = np.sum([np.bincount(p.links[:, 1], minlength=len(names)) for p in parts], 0)
        copies = np.sum([part.copies for part in parts], 0)
        return [
            {
                "name": name,
                "views": int(copies[number]) // len(settings.scales),
                "associations": int(links[number]),
                "threshold": round(float(self.fits[number, 0]), 1),
            }
            for number, name in enumerate(names)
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
    ) -> HoughVoter:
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
        return cls(encoder, parts, fits)

    def _peaks(self, votes: np.ndarray, min_score: float) -> tuple[np.ndarray, np.ndarray]:
        peaks = local_peaks(votes, self._floors(min_score))
        x, y, objects = peaks.T
        excess = (votes[y, x, objects] - self.fits[objects, 0]) / self._widths()[objects]
        order = np.argsort(-excess, kind="stable")
        # Each object's best peak stays, since presence and ROC curves are read from it.
        firsts = np.unique(objects[order], return_index=True)[1]
        count = min((excess >= 0).sum() + _MOST_WEAK_PEAKS, len(order))
        kept = order[np.union1d(firsts, np.arange(count))]
        return peaks[kept], excess[kept]

    def _widths(self) -> np.ndarray:
        """The step in votes that means the same for every object: from chance to threshold."""
        return np.maximum(self.fits[:, 0] - self.fits[:, 1], 0.25 * self.fits[:, 0]).clip(1e-3)

    def _floors(self, min_score: float) -> np.ndarray:
        """The vote at which each object reaches a score: the inverse of `ThresholdScorer`."""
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
